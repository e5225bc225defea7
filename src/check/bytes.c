#include "check/bytes.h"

#include "check/state.h"

typedef rh_bytes_word word;

__extension__ static const word full[] = {[0 ... RH_CHUNK_BYTES / 64 - 1] = UINT64_MAX};

rh_bytes *rh_bytes_create(size_t size) {
    rh_bytes *set =
        rh_check_allocate(sizeof *set + rh_divide_up(size, RH_CHUNK_BYTES) * sizeof set->chunks[0]);
    set->size = size;
    return set;
}

void rh_bytes_destroy(rh_bytes *set) {
    for (size_t i = 0; set != NULL && i * RH_CHUNK_BYTES < set->size; i++)
        if (set->chunks[i] != full)
            rh_check_free(set->chunks[i]);
    rh_check_free(set);
}

static word *open_chunk(rh_bytes *set, size_t index, size_t added) {
    const size_t bytes = rh_min(set->size - index * RH_CHUNK_BYTES, RH_CHUNK_BYTES);
    word *made =
        added == bytes ? (word *)full : rh_check_allocate(rh_divide_up(bytes, 64) * sizeof(word));
    word *found = NULL;
    if (atomic_compare_exchange_strong(&set->chunks[index], &found, made))
        return made;
    if (made != full)
        rh_check_free(made);
    return found;
}

// They lie in one word. Reading first spares most accesses the locked instruction.
static void set_bits(word *chunk, size_t offset, size_t count) {
    const uint64_t bits = ~UINT64_C(0) >> (64 - count) % 64 << offset % 64;
    if ((atomic_load_explicit(&chunk[offset / 64], memory_order_relaxed) & bits) != bits)
        chunk[offset / 64] |= bits;
}

void rh_bytes_add(rh_bytes *set, size_t start, size_t end) {
    while (start < end) {
        size_t count = rh_min(end - start, RH_CHUNK_BYTES - start % RH_CHUNK_BYTES);
        word *chunk = set->chunks[start / RH_CHUNK_BYTES];
        if (chunk == NULL)
            chunk = open_chunk(set, start / RH_CHUNK_BYTES, count);
        if (chunk != full) {
            count = rh_min(count, 64 - start % 64);
            set_bits(chunk, start % RH_CHUNK_BYTES, count);
        }
        start += count;
    }
}

size_t rh_bytes_end(const rh_bytes *set) {
    for (size_t end = set->size; end > 0;) {
        const size_t last = end - 1;
        const word *chunk = set->chunks[last / RH_CHUNK_BYTES];
        const uint64_t bits = chunk != NULL ? chunk[last % RH_CHUNK_BYTES / 64] : 0;
        if (bits != 0)
            return rh_min(rh_round_down(last, 64) + rh_highest_bit(bits) + 1, end);
        end = rh_round_down(last, chunk != NULL ? 64 : RH_CHUNK_BYTES);
    }
    return 0;
}

size_t rh_bytes_next(const rh_bytes *set, size_t start, size_t end, bool member) {
    while (start < end) {
        const word *chunk = set->chunks[start / RH_CHUNK_BYTES];
        if (chunk == NULL || chunk == full) {
            if ((chunk == full) == member)
                return start;
            start = rh_round_up(start + 1, RH_CHUNK_BYTES);
            continue;
        }
        const uint64_t bits = chunk[start % RH_CHUNK_BYTES / 64];
        const uint64_t wanted = (member ? bits : ~bits) >> start % 64;
        if (wanted != 0)
            return rh_min(start + rh_lowest_bit(wanted), end);
        start = rh_round_up(start + 1, 64);
    }
    return end;
}
