// What AMD's extension adds to agents.
#pragma once

#include "agents.h"

RH_HSA_BEGIN

// Cast these to hsa_agent_info_t. One that has no comment is a uint32_t.
typedef enum hsa_amd_agent_info_s {
    HSA_AMD_AGENT_INFO_CHIP_ID = 0xA000,
    HSA_AMD_AGENT_INFO_CACHELINE_SIZE,
    HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT,
    HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, // uint32_t, MHz
    HSA_AMD_AGENT_INFO_DRIVER_NODE_ID,
    HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS,
    HSA_AMD_AGENT_INFO_BDFID,                // uint32_t: bus << 8 | device << 3 | function
    HSA_AMD_AGENT_INFO_MEMORY_WIDTH,         // uint32_t, bits
    HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, // uint32_t, MHz
    HSA_AMD_AGENT_INFO_PRODUCT_NAME,         // char[64]
    HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU,
    HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU,
    HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES,
    HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE,
    HSA_AMD_AGENT_INFO_HDP_FLUSH, // hsa_amd_hdp_flush_t
    HSA_AMD_AGENT_INFO_DOMAIN,
    HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, // bool
    HSA_AMD_AGENT_INFO_UUID,               // char[21]
    HSA_AMD_AGENT_INFO_ASIC_REVISION,
    HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS, // bool
    HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT,
    HSA_AMD_AGENT_INFO_MEMORY_AVAIL,        // uint64_t, bytes
    HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY, // uint64_t
    HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID = 0xA107,
    HSA_AMD_AGENT_INFO_UCODE_VERSION,
    HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION,
    HSA_AMD_AGENT_INFO_NUM_SDMA_ENG,
    HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG,
    HSA_AMD_AGENT_INFO_IOMMU_SUPPORT = 0xA110, // hsa_amd_iommu_version_t
    HSA_AMD_AGENT_INFO_NUM_XCC,
    HSA_AMD_AGENT_INFO_DRIVER_UID,
    HSA_AMD_AGENT_INFO_NEAREST_CPU,           // hsa_agent_t
    HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES,     // uint8_t[8], for hsa_flag_isset64
    HSA_AMD_AGENT_INFO_AQL_EXTENSIONS,        // uint8_t[8], likewise
    HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX,     // uint64_t
    HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT, // uint64_t
    HSA_AMD_AGENT_INFO_CLOCK_COUNTERS,        // hsa_amd_clock_counters_t
} hsa_amd_agent_info_t;

typedef enum { HSA_IOMMU_SUPPORT_NONE, HSA_IOMMU_SUPPORT_V2 } hsa_amd_iommu_version_t;
typedef enum hsa_amd_agent_memory_properties_s {
    HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU = 1,
} hsa_amd_agent_memory_properties_t;

typedef struct hsa_amd_hdp_flush_s {
    uint32_t *HDP_MEM_FLUSH_CNTL, *HDP_REG_FLUSH_CNTL;
} hsa_amd_hdp_flush_t;

typedef struct hsa_amd_clock_counters_s {
    uint64_t gpu_clock_counter, cpu_clock_counter, system_clock_counter, system_clock_frequency;
} hsa_amd_clock_counters_t;

static inline bool hsa_flag_isset64(const uint8_t *flags, uint32_t bit) {
    return (flags[bit >> 3] >> (bit & 7) & 1) != 0;
}

static inline void hsa_flag_set64(uint8_t *flags, uint32_t bit) {
    flags[bit >> 3] |= (uint8_t)(1U << (bit & 7));
}

typedef enum hsa_amd_coherency_type_s {
    HSA_AMD_COHERENCY_TYPE_COHERENT,
    HSA_AMD_COHERENCY_TYPE_NONCOHERENT,
} hsa_amd_coherency_type_t;

// The setting is kept and read back. Fine-grained memory stays coherent under either.
hsa_status_t hsa_amd_coherency_get_type(hsa_agent_t agent, hsa_amd_coherency_type_t *type);
hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t type);

RH_HSA_END
