// Records of any size that one thread writes and another reads, in order, on a chain of pages.
// Neither side locks. The writer tells the reader by other means how many records there are.
#pragma once

#include "base/util.h"

#include <stdalign.h>

// A page holds the largest launch, or a hundred small ones.
#define RH_TAPE_PAGE_BYTES (8 * RH_KIB)
// While the reader keeps up, this many go round and none is allocated.
#define RH_TAPE_SPARE_PAGES 8
// How far ahead each side asks for the lines that the other has had last.
#define RH_TAPE_LOOKAHEAD_BYTES 512
// Intel's cores fetch lines in pairs.
#define RH_APART (2 * RH_CACHE_LINE)

// Each record starts with this.
typedef struct {
    uint32_t bytes; // Up to the next one, and a multiple of 8. The end of a page has 0.
} rh_record;

typedef struct {
    rh_record record;
    char *next;
} rh_page_end;

typedef struct {
    char *page, *at;
    unsigned pages; // That it has turned.
} rh_tape_head;

typedef struct {
    alignas(RH_APART) rh_tape_head writer;
    size_t room;    // This and the next are the writer's.
    uintptr_t lead; // From where it writes to the lines that it asks for.
    alignas(RH_APART) rh_tape_head reader;
    rh_page_end start;
    alignas(RH_CACHE_LINE) char *_Atomic spares[RH_TAPE_SPARE_PAGES];
} rh_tape;

void rh_tape_init(rh_tape *tape);
// Every record has been read.
void rh_tape_finish(rh_tape *tape);

bool rh_tape_add_page(rh_tape *tape);

// The place of the next record, or NULL without memory. It counts once it is committed.
static inline void *rh_tape_reserve(rh_tape *tape, size_t bytes) {
    return bytes <= tape->room || rh_tape_add_page(tape) ? tape->writer.at : NULL;
}

static inline void rh_tape_commit(rh_tape *tape, rh_record *record) {
    tape->writer.at += record->bytes;
    tape->room -= record->bytes;
    __asm__("prefetchw (%0)\n\tprefetchw 64(%0)" : : "r"((uintptr_t)record + tape->lead));
}

// Takes back the latest record, of which the reader has not been told.
static inline void rh_tape_retract(rh_tape *tape, rh_record *record) {
    tape->writer.at = (char *)record;
    tape->room += record->bytes;
}

void rh_tape_turn_page(rh_tape *tape);

// The next of `unread` records. It lasts until the next call.
static inline const rh_record *rh_tape_read(rh_tape *tape, uint64_t unread) {
    if (((const rh_record *)(void *)tape->reader.at)->bytes == 0)
        rh_tape_turn_page(tape);
    const rh_record *record = (const void *)tape->reader.at;
    tape->reader.at += record->bytes;
    if (unread > RH_TAPE_LOOKAHEAD_BYTES / RH_CACHE_LINE) // Else the writer may want those lines.
        __asm__("prefetcht0 (%0)\n\tprefetcht0 64(%0)"
                :
                : "r"((uintptr_t)record + RH_TAPE_LOOKAHEAD_BYTES));
    return record;
}

// Frees the spare pages. Either side may call it.
void rh_tape_trim(rh_tape *tape);
