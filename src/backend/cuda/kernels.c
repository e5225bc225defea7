#include "backend/cuda/kernels.h"

#ifdef __NVPTX__
#define THREAD ((size_t)(unsigned)__nvvm_read_ptx_sreg_tid_x())
#define THREADS ((size_t)RH_KERNEL_THREADS)
#define BLOCK_X ((size_t)(unsigned)__nvvm_read_ptx_sreg_ctaid_x())
#define BLOCK_Y ((size_t)(unsigned)__nvvm_read_ptx_sreg_ctaid_y())
#define BLOCKS_X ((size_t)(unsigned)__nvvm_read_ptx_sreg_nctaid_x())
#define BLOCKS_Y ((size_t)(unsigned)__nvvm_read_ptx_sreg_nctaid_y())
#define BARRIER() __syncthreads()
#define GLOBAL __attribute__((address_space(1)))
#else
#define THREAD ((size_t)0)
#define THREADS ((size_t)1)
#define BLOCK_X ((size_t)rh_host_place.block[0])
#define BLOCK_Y ((size_t)rh_host_place.block[1])
#define BLOCKS_X ((size_t)rh_host_place.blocks[0])
#define BLOCKS_Y ((size_t)rh_host_place.blocks[1])
#define BARRIER() ((void)0)
#define GLOBAL
#endif

#define INLINE static inline __attribute__((always_inline))
#define AT(type, address) (*(GLOBAL type *)(uintptr_t)(address))

typedef uint64_t quad __attribute__((vector_size(16), may_alias));
typedef uint32_t quarter __attribute__((may_alias));

// The 16 bytes that start `skew` bytes into `low`, and go on into `high`. `skew` is not 0.
INLINE quad realign(quad low, quad high, unsigned skew) {
    const uint64_t a = skew < 8 ? low[0] : low[1];
    const uint64_t b = skew < 8 ? low[1] : high[0];
    const uint64_t c = skew < 8 ? high[0] : high[1];
    const unsigned shift = skew % 8 * 8;
    return shift == 0 ? (quad){a, b}
                      : (quad){a >> shift | b << (64 - shift), b >> shift | c << (64 - shift)};
}

// Both addresses are aligned. With a skew, it reads one quad more than it writes.
INLINE void copy_quads(char *dst, const char *src, size_t count, unsigned skew, size_t part,
                       size_t parts) {
    const size_t tile = THREADS * RH_KERNEL_LOADS;
    for (size_t first = part * tile + THREAD; first < count; first += parts * tile) {
        quad low[RH_KERNEL_LOADS] = {0};
        quad high[RH_KERNEL_LOADS] = {0};
#pragma unroll
        for (size_t i = 0; i < RH_KERNEL_LOADS; i++) {
            const size_t at = first + i * THREADS;
            if (at < count)
                low[i] = AT(quad, src + at * sizeof(quad));
            if (at < count && skew != 0)
                high[i] = AT(quad, src + (at + 1) * sizeof(quad));
        }
#pragma unroll
        for (size_t i = 0; i < RH_KERNEL_LOADS; i++) {
            const size_t at = first + i * THREADS;
            if (at < count)
                AT(quad, dst + at * sizeof(quad)) =
                    skew != 0 ? realign(low[i], high[i], skew) : low[i];
        }
    }
}

// One of `parts` blocks' share of a copy. Whatever the two addresses are, all but a few bytes move
// as aligned quads, and no quad is read that holds none of the source's bytes.
INLINE void copy_share(char *dst, const char *src, size_t size, size_t part, size_t parts) {
    // Starting on a line keeps each warp's stores within whole lines.
    size_t head = -(uintptr_t)dst % 128;
    head = head < size ? head : size;
    const size_t count = (size - head) / sizeof(quad);
    const size_t body = count * sizeof(quad);
    const unsigned skew = (uintptr_t)(src + head) % sizeof(quad);
    if (skew == 0)
        copy_quads(dst + head, src + head, count, 0, part, parts);
    else
        copy_quads(dst + head, src + head - skew, count, skew, part, parts);
    for (size_t edge = THREAD; part == 0 && edge < size - body; edge += THREADS) {
        const size_t at = edge < head ? edge : edge + body;
        AT(char, dst + at) = AT(char, src + at);
    }
}

RH_KERNEL void rh_copy_chains_kernel(rh_copy_chains chains) {
    unsigned copy = chains.first[BLOCK_X];
    const size_t parts = chains.next[copy] == RH_BATCH_END ? BLOCKS_Y : 1;
    if (BLOCK_Y >= parts)
        return;
    for (; copy != RH_BATCH_END; copy = chains.next[copy]) {
        copy_share(chains.dst[copy], chains.src[copy], chains.size[copy], BLOCK_Y, parts);
        BARRIER();
    }
}

RH_KERNEL void rh_copy_linear_kernel(char *dst, const char *src, size_t size) {
    copy_share(dst, src, size, BLOCK_X, BLOCKS_X);
}

RH_KERNEL void rh_copy_box_kernel(rh_box box, uint32_t element) {
    const size_t columns = box.width / element;
    const size_t count = columns * box.height * box.depth;
    for (size_t i = BLOCK_X * THREADS + THREAD; i < count; i += BLOCKS_X * THREADS) {
        const size_t x = i % columns * element;
        const size_t y = i / columns % box.height;
        const size_t z = i / columns / box.height;
        char *dst = box.dst.base + x + y * box.dst.pitch + z * box.dst.slice;
        const char *src = box.src.base + x + y * box.src.pitch + z * box.src.slice;
        if (element == sizeof(quad))
            AT(quad, dst) = AT(quad, src);
        else if (element == sizeof(quarter))
            AT(quarter, dst) = AT(quarter, src);
        else
            AT(char, dst) = AT(char, src);
    }
}

RH_KERNEL void rh_await_word_kernel(rh_word word) {
    while (!rh_word_reached(&word)) {
    }
}
