#include "workloads/block.h"

#include "base/util.h"
#include "common/pattern.h"
#include "common/runtime.h"

#define MARK_BYTES 64

rh_status block_mark(void *block, size_t size, uint64_t seed) {
    const size_t length = rh_min(size, MARK_BYTES);
    const size_t offsets[] = {0, size - length};
    for (size_t i = 0; i < RH_COUNT(offsets); i++) {
        uint8_t mark[MARK_BYTES];
        pattern_fill(mark, length, seed + offsets[i]);
        TRY_CALL(Memcpy, ((char *)block + offsets[i], mark, length, hipMemcpyDefault));
    }
    return RH_OK;
}

rh_status block_check(const void *block, size_t size, uint64_t seed) {
    const size_t length = rh_min(size, MARK_BYTES);
    const size_t offsets[] = {0, size - length};
    for (size_t i = 0; i < RH_COUNT(offsets); i++) {
        uint8_t mark[MARK_BYTES] = {0};
        TRY_CALL(Memcpy, (mark, (const char *)block + offsets[i], length, hipMemcpyDefault));
        if (pattern_mismatch(mark, length, seed + offsets[i]) != length)
            return rh_fail(RH_WRONG_BYTES,
                           "the block of %zu bytes at %p lost what was written "
                           "at offset %zu",
                           size, block, offsets[i]);
    }
    return RH_OK;
}
