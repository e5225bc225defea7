// Agents, with their caches and instruction sets. One CPU agent stands for the host, and each HIP
// device follows it as a GPU agent.
//
// An iteration stops at the first callback that does not return success, and returns its status.
#pragma once

#include "system.h"

RH_HSA_BEGIN

RH_HSA_HANDLE(hsa_agent);
RH_HSA_HANDLE(hsa_cache);
RH_HSA_HANDLE(hsa_isa);
RH_HSA_HANDLE(hsa_wavefront);

typedef enum {
    HSA_DEVICE_TYPE_CPU,
    HSA_DEVICE_TYPE_GPU,
    HSA_DEVICE_TYPE_DSP,
    HSA_DEVICE_TYPE_AIE,
} hsa_device_type_t;
typedef enum {
    HSA_AGENT_FEATURE_KERNEL_DISPATCH = 1,
    HSA_AGENT_FEATURE_AGENT_DISPATCH = 2,
} hsa_agent_feature_t;
typedef enum {
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO,
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
} hsa_default_float_rounding_mode_t;
typedef enum {
    HSA_EXCEPTION_POLICY_BREAK = 1,
    HSA_EXCEPTION_POLICY_DETECT = 2,
} hsa_exception_policy_t;

typedef enum {
    HSA_AGENT_INFO_NAME,                                      // char[64]
    HSA_AGENT_INFO_VENDOR_NAME,                               // char[64]
    HSA_AGENT_INFO_FEATURE,                                   // hsa_agent_feature_t
    HSA_AGENT_INFO_MACHINE_MODEL,                             // hsa_machine_model_t
    HSA_AGENT_INFO_PROFILE,                                   // hsa_profile_t
    HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE,               // hsa_default_float_rounding_mode_t
    HSA_AGENT_INFO_WAVEFRONT_SIZE,                            // uint32_t
    HSA_AGENT_INFO_WORKGROUP_MAX_DIM,                         // uint16_t[3]
    HSA_AGENT_INFO_WORKGROUP_MAX_SIZE,                        // uint32_t
    HSA_AGENT_INFO_GRID_MAX_DIM,                              // hsa_dim3_t
    HSA_AGENT_INFO_GRID_MAX_SIZE,                             // uint32_t
    HSA_AGENT_INFO_FBARRIER_MAX_SIZE,                         // uint32_t
    HSA_AGENT_INFO_QUEUES_MAX,                                // uint32_t
    HSA_AGENT_INFO_QUEUE_MIN_SIZE,                            // uint32_t
    HSA_AGENT_INFO_QUEUE_MAX_SIZE,                            // uint32_t
    HSA_AGENT_INFO_QUEUE_TYPE,                                // hsa_queue_type32_t
    HSA_AGENT_INFO_NODE,                                      // uint32_t
    HSA_AGENT_INFO_DEVICE,                                    // hsa_device_type_t
    HSA_AGENT_INFO_CACHE_SIZE,                                // uint32_t[4], bytes of levels 1 to 4
    HSA_AGENT_INFO_ISA,                                       // hsa_isa_t
    HSA_AGENT_INFO_EXTENSIONS,                                // uint8_t[128]
    HSA_AGENT_INFO_VERSION_MAJOR,                             // uint16_t
    HSA_AGENT_INFO_VERSION_MINOR,                             // uint16_t
    HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES, // uint32_t, a bit for each mode
    HSA_AGENT_INFO_FAST_F16_OPERATION,                        // bool
    HSA_AGENT_INFO_LAST = INT32_MAX, // Makes room for hsa_amd_agent_info_t.
} hsa_agent_info_t;

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t agent, void *data), void *data);
hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value);
hsa_status_t hsa_agent_get_exception_policies(hsa_agent_t agent, hsa_profile_t profile,
                                              uint16_t *mask);
hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent, uint16_t major,
                                           uint16_t minor, bool *supported);
hsa_status_t hsa_agent_major_extension_supported(uint16_t extension, hsa_agent_t agent,
                                                 uint16_t major, uint16_t *minor, bool *supported);

typedef enum {
    HSA_CACHE_INFO_NAME_LENGTH, // uint32_t, without the terminator
    HSA_CACHE_INFO_NAME,        // const char *, as in ROCm
    HSA_CACHE_INFO_LEVEL,       // uint8_t
    HSA_CACHE_INFO_SIZE,        // uint32_t, bytes
} hsa_cache_info_t;

hsa_status_t hsa_agent_iterate_caches(hsa_agent_t agent,
                                      hsa_status_t (*visit)(hsa_cache_t cache, void *data),
                                      void *data);
hsa_status_t hsa_cache_get_info(hsa_cache_t cache, hsa_cache_info_t attribute, void *value);

typedef enum {
    HSA_ISA_INFO_NAME_LENGTH,                                      // uint32_t, with the terminator
    HSA_ISA_INFO_NAME,                                             // char[NAME_LENGTH]
    HSA_ISA_INFO_CALL_CONVENTION_COUNT,                            // uint32_t
    HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE,              // uint32_t
    HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT, // uint32_t
    HSA_ISA_INFO_MACHINE_MODELS,                                   // bool[2]
    HSA_ISA_INFO_PROFILES,                                         // bool[2]
    HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES,                     // bool[3]
    HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES,        // bool[3]
    HSA_ISA_INFO_FAST_F16_OPERATION,                               // bool
    HSA_ISA_INFO_WORKGROUP_MAX_DIM = 12,                           // uint16_t[3]
    HSA_ISA_INFO_WORKGROUP_MAX_SIZE,                               // uint32_t
    HSA_ISA_INFO_GRID_MAX_DIM,                                     // hsa_dim3_t
    HSA_ISA_INFO_GRID_MAX_SIZE = 16,                               // uint64_t
    HSA_ISA_INFO_FBARRIER_MAX_SIZE,                                // uint32_t
} hsa_isa_info_t;

typedef enum { HSA_FP_TYPE_16 = 1, HSA_FP_TYPE_32 = 2, HSA_FP_TYPE_64 = 4 } hsa_fp_type_t;
typedef enum { HSA_FLUSH_MODE_FTZ = 1, HSA_FLUSH_MODE_NON_FTZ } hsa_flush_mode_t;
typedef enum { HSA_ROUND_METHOD_SINGLE = 1, HSA_ROUND_METHOD_DOUBLE } hsa_round_method_t;
typedef enum { HSA_WAVEFRONT_INFO_SIZE /* uint32_t */ } hsa_wavefront_info_t;

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent,
                                    hsa_status_t (*visit)(hsa_isa_t isa, void *data), void *data);
hsa_status_t hsa_isa_from_name(const char *name, hsa_isa_t *isa);
hsa_status_t hsa_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, uint32_t index, void *value);
hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value);
hsa_status_t hsa_isa_get_exception_policies(hsa_isa_t isa, hsa_profile_t profile, uint16_t *mask);
hsa_status_t hsa_isa_get_round_method(hsa_isa_t isa, hsa_fp_type_t type, hsa_flush_mode_t flush,
                                      hsa_round_method_t *method);
hsa_status_t hsa_isa_compatible(hsa_isa_t code_isa, hsa_isa_t agent_isa, bool *compatible);
hsa_status_t hsa_isa_iterate_wavefronts(
    hsa_isa_t isa, hsa_status_t (*visit)(hsa_wavefront_t wavefront, void *data), void *data);
hsa_status_t hsa_wavefront_get_info(hsa_wavefront_t wavefront, hsa_wavefront_info_t attribute,
                                    void *value);

RH_HSA_END
