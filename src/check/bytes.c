#include "check/bytes.h"

#include "base/util.h"
#include "check/state.h"

// A chunk's bits fill two pages, and a GiB needs a table of 128 KiB.
#define CHUNK_BYTES (64 * RH_KIB)

typedef _Atomic uint64_t word;

struct rh_bytes {
    size_t size;
    word *_Atomic chunks[]; // NULL for an empty one, or `&full`.
};

static word full;

rh_bytes *rh_bytes_create(size_t size) {
    rh_bytes *set =
        rh_check_allocate(sizeof *set + rh_divide_up(size, CHUNK_BYTES) * sizeof set->chunks[0]);
    set->size = size;
    return set;
}

void rh_bytes_destroy(rh_bytes *set) {
    for (size_t i = 0; set != NULL && i * CHUNK_BYTES < set->size; i++)
        if (set->chunks[i] != &full)
            rh_check_free(set->chunks[i]);
    rh_check_free(set);
}

static word *open_chunk(rh_bytes *set, size_t index, size_t added) {
    const size_t bytes = rh_min(set->size - index * CHUNK_BYTES, CHUNK_BYTES);
    word *made = added == bytes ? &full : rh_check_allocate(rh_divide_up(bytes, 64) * sizeof(word));
    word *found = NULL;
    if (atomic_compare_exchange_strong(&set->chunks[index], &found, made))
        return made;
    if (made != &full)
        rh_check_free(made);
    return found;
}

// They lie in one word. Reading first spares most accesses the locked instruction.
static void set_bits(word *chunk, size_t offset, size_t count) {
    const uint64_t bits = ~UINT64_C(0) >> (64 - count) % 64 << offset % 64;
    if ((atomic_load_explicit(&chunk[offset / 64], memory_order_relaxed) & bits) != bits)
        chunk[offset / 64] |= bits;
}

static __attribute__((noinline)) void add_any(rh_bytes *set, size_t start, size_t end) {
    while (start < end) {
        size_t count = rh_min(end - start, CHUNK_BYTES - start % CHUNK_BYTES);
        word *chunk = set->chunks[start / CHUNK_BYTES];
        if (chunk == NULL)
            chunk = open_chunk(set, start / CHUNK_BYTES, count);
        if (chunk != &full) {
            count = rh_min(count, 64 - start % 64);
            set_bits(chunk, start % CHUNK_BYTES, count);
        }
        start += count;
    }
}

// A kernel that gathers or scatters comes here for each access.
void rh_bytes_add(rh_bytes *set, size_t start, size_t end) {
    word *chunk = set->chunks[start / CHUNK_BYTES];
    if (chunk == NULL || chunk == &full || end - start - 1 >= 64 - start % 64)
        add_any(set, start, end);
    else
        set_bits(chunk, start % CHUNK_BYTES, end - start);
}

size_t rh_bytes_next(const rh_bytes *set, size_t start, size_t end, bool member) {
    while (start < end) {
        const word *chunk = set->chunks[start / CHUNK_BYTES];
        if (chunk == NULL || chunk == &full) {
            if ((chunk == &full) == member)
                return start;
            start = rh_round_up(start + 1, CHUNK_BYTES);
            continue;
        }
        const uint64_t bits = chunk[start % CHUNK_BYTES / 64];
        const uint64_t wanted = (member ? bits : ~bits) >> start % 64;
        if (wanted != 0)
            return rh_min(start + rh_lowest_bit(wanted), end);
        start = rh_round_up(start + 1, 64);
    }
    return end;
}
