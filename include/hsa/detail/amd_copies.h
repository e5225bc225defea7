// Asynchronous copies with their timing, and fills.
#pragma once

#include "signals.h"

RH_HSA_BEGIN

// Writes `count` words of 32 bits, and blocks until they have arrived.
hsa_status_t hsa_amd_memory_fill(void *ptr, uint32_t value, size_t count);

// Returns at once. The copy starts when each dependency has read 0, and then takes 1 from
// `completion`. A copy that fails makes `completion` negative.
hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                       hsa_agent_t src_agent, size_t size,
                                       uint32_t dependency_count, const hsa_signal_t *dependencies,
                                       hsa_signal_t completion);

typedef struct hsa_pitched_ptr_s {
    void *base;
    size_t pitch, slice; // Bytes from one row to the next, and from one layer to the next.
} hsa_pitched_ptr_t;

typedef enum {
    hsaHostToHost,
    hsaHostToDevice,
    hsaDeviceToHost,
    hsaDeviceToDevice,
} hsa_amd_copy_direction_t;

// The same for a box. Offsets and range count bytes, rows and layers.
hsa_status_t
hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
                               const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset,
                               const hsa_dim3_t *range, hsa_agent_t agent,
                               hsa_amd_copy_direction_t direction, uint32_t dependency_count,
                               const hsa_signal_t *dependencies, hsa_signal_t completion);

typedef enum hsa_amd_sdma_engine_id {
    HSA_AMD_SDMA_ENGINE_0 = 1 << 0,
    HSA_AMD_SDMA_ENGINE_1 = 1 << 1,
    HSA_AMD_SDMA_ENGINE_2 = 1 << 2,
    HSA_AMD_SDMA_ENGINE_3 = 1 << 3,
    HSA_AMD_SDMA_ENGINE_4 = 1 << 4,
    HSA_AMD_SDMA_ENGINE_5 = 1 << 5,
    HSA_AMD_SDMA_ENGINE_6 = 1 << 6,
    HSA_AMD_SDMA_ENGINE_7 = 1 << 7,
    HSA_AMD_SDMA_ENGINE_8 = 1 << 8,
    HSA_AMD_SDMA_ENGINE_9 = 1 << 9,
    HSA_AMD_SDMA_ENGINE_10 = 1 << 10,
    HSA_AMD_SDMA_ENGINE_11 = 1 << 11,
    HSA_AMD_SDMA_ENGINE_12 = 1 << 12,
    HSA_AMD_SDMA_ENGINE_13 = 1 << 13,
    HSA_AMD_SDMA_ENGINE_14 = 1 << 14,
    HSA_AMD_SDMA_ENGINE_15 = 1 << 15,
} hsa_amd_sdma_engine_id_t;

// Each GPU agent has three engines, which work side by side.
hsa_status_t
hsa_amd_memory_async_copy_on_engine(void *dst, hsa_agent_t dst_agent, const void *src,
                                    hsa_agent_t src_agent, size_t size, uint32_t dependency_count,
                                    const hsa_signal_t *dependencies, hsa_signal_t completion,
                                    hsa_amd_sdma_engine_id_t engine, bool force_engine);
hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t dst_agent, hsa_agent_t src_agent,
                                               uint32_t *engines);
hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t dst_agent, hsa_agent_t src_agent,
                                                      uint32_t *engines);

// In ticks of HSA_SYSTEM_INFO_TIMESTAMP, which every agent shares.
typedef struct hsa_amd_profiling_async_copy_time_s {
    uint64_t start, end;
} hsa_amd_profiling_async_copy_time_t;

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable);
hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t completion,
                                                   hsa_amd_profiling_async_copy_time_t *time);
hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t agent, uint64_t agent_tick,
                                                             uint64_t *system_tick);

RH_HSA_END
