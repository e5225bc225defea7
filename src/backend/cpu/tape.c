#include "backend/cpu/tape.h"

#include <stdatomic.h>
#include <stdlib.h>

void rh_tape_init(rh_tape *tape) {
    *tape = (rh_tape){.writer.at = (char *)&tape->start, .reader.at = (char *)&tape->start};
}

void rh_tape_finish(rh_tape *tape) {
    if (tape->writer.page != tape->reader.page) // It was added for a record that then failed.
        free(tape->writer.page);
    free(tape->reader.page);
    rh_tape_trim(tape);
}

bool rh_tape_add_page(rh_tape *tape) {
    rh_tape_head *writer = &tape->writer;
    char *page = atomic_exchange(&tape->spares[writer->pages % RH_TAPE_SPARE_PAGES], NULL);
    if (page == NULL && (page = malloc(RH_TAPE_PAGE_BYTES)) == NULL)
        return false;
    *(rh_page_end *)(void *)writer->at = (rh_page_end){.next = page};
    *writer = (rh_tape_head){page, page, writer->pages + 1};
    tape->room = RH_TAPE_PAGE_BYTES - sizeof(rh_page_end);
    // A whole page ahead, if the next is known, so that there is no wait at its start either.
    const char *next = tape->spares[writer->pages % RH_TAPE_SPARE_PAGES];
    tape->lead = next != NULL ? (uintptr_t)next - (uintptr_t)page : RH_TAPE_LOOKAHEAD_BYTES;
    return true;
}

// A page goes back to the place from which the writer took it.
void rh_tape_turn_page(rh_tape *tape) {
    rh_tape_head *reader = &tape->reader;
    char *page = ((const rh_page_end *)(void *)reader->at)->next;
    for (size_t offset = 0; offset < RH_TAPE_LOOKAHEAD_BYTES; offset += RH_CACHE_LINE)
        __builtin_prefetch(page + offset);
    free(atomic_exchange(&tape->spares[(reader->pages - 1) % RH_TAPE_SPARE_PAGES], reader->page));
    *reader = (rh_tape_head){page, page, reader->pages + 1};
}

void rh_tape_trim(rh_tape *tape) {
    for (size_t i = 0; i < RH_TAPE_SPARE_PAGES; i++)
        if (tape->spares[i] != NULL)
            free(atomic_exchange(&tape->spares[i], NULL));
}
