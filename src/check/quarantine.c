#include "check/quarantine.h"

#include "check/state.h"

// As much as AddressSanitizer keeps of the host's own frees.
#define MOST_BYTES (256 * RH_MIB)
#define MOST_BLOCKS 4096

static rh_block *ring[MOST_BLOCKS];
static size_t first, count, bytes;

// Gives NULL once the block is in, and until then an older one to release.
static rh_block *add_or_evict(rh_block *block) {
    rh_block *evicted = NULL;
    rh_check_lock();
    if (count == MOST_BLOCKS || bytes + rh_block_size(block) > MOST_BYTES) {
        evicted = ring[first];
        first = (first + 1) % MOST_BLOCKS;
        count--;
        bytes -= rh_block_size(evicted);
    } else {
        ring[(first + count++) % MOST_BLOCKS] = block;
        bytes += rh_block_size(block);
    }
    rh_check_unlock();
    return evicted;
}

void rh_quarantine_release(rh_block *block) {
    if (rh_block_size(block) > MOST_BYTES) {
        rh_heap_release(block);
        return;
    }
    rh_heap_retire(block);
    for (rh_block *evicted; (evicted = add_or_evict(block)) != NULL;)
        rh_heap_release(evicted);
}
