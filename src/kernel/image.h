// The image that hipcc puts in every object: its kernels for the CPU and for NVIDIA.
// An image is constant, and lives as long as the binary that holds it stays loaded.
#pragma once

#include <stdint.h>

#define RH_IMAGE_MAGIC UINT64_C(0x0050494845534F52) // "ROSEHIP"
#define RH_IMAGE_VERSION 2

// The most that a kernel's packed parameters may take.
#define RH_MAX_PARAM_BYTES 4096
// `wall_clock64` counts nanoseconds on both targets.
#define RH_WALL_CLOCK_KHZ 1000000

// Where one parameter lies in the packed block. PTX lays parameters out the same way.
typedef struct {
    uint32_t offset;
    uint32_t size;
} rh_kernel_param;

typedef enum {
    RH_KERNEL_USES_WARP = 1 << 0, // Its result depends on the warp size.
    RH_KERNEL_WATCHABLE = 1 << 1, // Its CPU code tells the block's `watch` of its accesses.
    RH_KERNEL_USES_GRID = 1 << 2, // It may ask about its launch: see kernel/multi_grid.h.
} rh_kernel_flags;

typedef struct {
    const char *name;     // As __hipRegisterFunction gives it.
    const char *ptx_name; // The entry's name in the PTX.
    const rh_kernel_param *params;
    uint32_t param_count;
    uint32_t param_bytes;
    uint32_t static_shared_bytes;
    uint32_t max_threads; // From __launch_bounds__, or 0.
    uint32_t flags;       // rh_kernel_flags.
} rh_kernel_info;

// PTX cannot declare more than 48 KiB of shared memory. Past that, a kernel's shared variables lie
// at the start of its dynamic shared memory, and a launch on NVIDIA has to add this much.
static inline uint32_t rh_kernel_added_shared_bytes(const rh_kernel_info *kernel) {
    return kernel->static_shared_bytes <= 48 << 10 ? 0
                                                   : (kernel->static_shared_bytes + 127) & ~127U;
}

typedef struct {
    const char *name; // As __hipRegisterVar gives it. A managed variable is a pointer to its bytes.
    const char *ptx_name;
    uint64_t size;
} rh_variable_info;

typedef struct {
    uint64_t magic;
    uint32_t version;
    uint16_t warp_size;    // 32, or 64 when built only for 64-lane architectures.
    uint16_t architecture; // See kernel/architecture.h.
    // Ends in a zero byte. The 8 bytes before the text hold the address of this image.
    const char *ptx;
    const rh_kernel_info *kernels;
    const rh_variable_info *variables;
    uint32_t kernel_count;
    uint32_t variable_count;
    const struct rh_cpu_code *cpu; // See kernel/cpu_code.h.
} rh_image;
