// What the environment asks of the runtime. It is read once, at the first call that needs it.
#pragma once

#include "base/log.h"
#include "base/status.h"

#include <stddef.h>

#define RH_MAX_DEVICES 64

typedef enum { RH_DEVICES_AUTO, RH_DEVICES_CUDA, RH_DEVICES_CPU } rh_device_choice;

// Widest first.
typedef enum { RH_CPU_AVX512, RH_CPU_AVX2, RH_CPU_X86_64 } rh_cpu_isa;

typedef struct {
    rh_log_level log_level;
    rh_device_choice devices;
    int cpu_device_count;
    size_t cpu_device_bytes; // 0 for the default.
    size_t hidden_bytes;     // Left out of the free memory that HIP reports.
    rh_cpu_isa cpu_isa;      // The widest that kernels may use.
    bool defer_pinning;
    bool pageable_access; // A CPU device admits that its kernels reach pageable memory.
    bool direct;          // No fast path: copies go to the copy engines as they are.
    bool hides_devices;
    int visible_count; // With hides_devices, the indices that show, in their new order.
    int visible[RH_MAX_DEVICES];
    char problem[RH_MESSAGE_BYTES]; // The first bad value's cause, or empty.
} rh_settings;

const rh_settings *rh_settings_get(void);

// Reads the environment as it is now. A bad value leaves its default, and sets `problem`.
void rh_settings_read(rh_settings *out);
