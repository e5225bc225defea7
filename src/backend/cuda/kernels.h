// The runtime's own GPU kernels. They are plain C, so a test can also run them on the host: any
// number of threads a block gives the same result.
#pragma once

#include "backend/command.h"

#define RH_KERNEL_THREADS 256
// Each thread keeps this many 16-byte loads in flight, to hide the link's latency.
#define RH_KERNEL_LOADS 4
#define RH_KERNEL_TILE_BYTES ((size_t)RH_KERNEL_THREADS * RH_KERNEL_LOADS * 16)

#ifdef __NVPTX__
#define RH_KERNEL __attribute__((nvptx_kernel))
#else
#define RH_KERNEL
// Whoever runs the kernels on the host defines this, with a single thread a block.
typedef struct {
    uint32_t block[2], blocks[2];
} rh_kernel_place;
extern _Thread_local rh_kernel_place rh_host_place;
#endif

// Block x takes chain x. The blocks along y share a copy that is alone in its chain.
RH_KERNEL void rh_copy_chains_kernel(rh_copy_chains chains);
// The blocks along x share the copy.
RH_KERNEL void rh_copy_linear_kernel(char *dst, const char *src, size_t size);
// `element` is 1, 4 or 16 bytes, and divides the width and every address and pitch.
RH_KERNEL void rh_copy_box_kernel(rh_box box, uint32_t element);
// One thread.
RH_KERNEL void rh_await_word_kernel(rh_word word);
