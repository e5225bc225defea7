// The one instruction set that every GPU agent reports, and its one kind of wavefront.
#include "core/modules.h"
#include "hsa/agents.h"

#include <stdio.h>

typedef struct {
    char text[32];
} isa_name;

// It and the limits are those of the first GPU agent: all are of one kind.
static isa_name name_now(void) {
    isa_name name;
    snprintf(name.text, sizeof name.text, "amdgcn-amd-amdhsa--%s",
             rh_architecture_name(rh_device_architecture(rh_device_at(0))).text);
    return name;
}

static hsa_status_t check_isa(const char *call, hsa_isa_t isa) {
    RH_HSA_TRY(rh_hsa_enter(call));
    if (isa.handle == RH_ISA_HANDLE && rh_agents_device_count() > 0)
        return HSA_STATUS_SUCCESS;
    return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ISA, "the handle is no instruction set's");
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent,
                                    hsa_status_t (*visit)(hsa_isa_t isa, void *data), void *data) {
    rh_device *device;
    RH_HSA_TRY(rh_agent_find(__func__, agent, &device));
    RH_HSA_NEED(visit);
    return device != NULL ? visit((hsa_isa_t){RH_ISA_HANDLE}, data) : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_isa_from_name(const char *name, hsa_isa_t *isa) {
    RH_HSA_ENTER();
    RH_HSA_NEED(name);
    RH_HSA_NEED(isa);
    RH_HSA_CHECK(rh_agents_device_count() > 0 && strcmp(name, name_now().text) == 0,
                 INVALID_ISA_NAME, "no agent has the instruction set \"%s\"", name);
    return RH_HSA_PUT(isa, hsa_isa_t, RH_ISA_HANDLE);
}

static hsa_status_t put_limit(uint32_t agent_attribute, void *value) {
    return hsa_agent_get_info(rh_agent_handle(rh_device_at(0)), agent_attribute, value);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
    RH_HSA_TRY(check_isa(__func__, isa));
    RH_HSA_NEED(value);
    const isa_name name = name_now();
    const uint32_t name_bytes = (uint32_t)strlen(name.text) + 1;
    switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH:
        return RH_HSA_PUT(value, uint32_t, name_bytes);
    case HSA_ISA_INFO_NAME:
        memcpy(value, name.text, name_bytes);
        return HSA_STATUS_SUCCESS;
    case HSA_ISA_INFO_CALL_CONVENTION_COUNT:
        return RH_HSA_PUT(value, uint32_t, 1);
    case HSA_ISA_INFO_MACHINE_MODELS:
        return RH_HSA_PUT(value, bool[2], [HSA_MACHINE_MODEL_LARGE] = true);
    case HSA_ISA_INFO_PROFILES:
        return RH_HSA_PUT(value, bool[2], [HSA_PROFILE_BASE] = true);
    case HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES:
    case HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES:
        return RH_HSA_PUT(value, bool[3], [HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR] = true);
    case HSA_ISA_INFO_GRID_MAX_SIZE:
        return RH_HSA_PUT(value, uint64_t, UINT32_MAX);
    case HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE:
        return put_limit(HSA_AGENT_INFO_WAVEFRONT_SIZE, value);
    case HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT:
        return put_limit(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, value);
    case HSA_ISA_INFO_FAST_F16_OPERATION:
        return put_limit(HSA_AGENT_INFO_FAST_F16_OPERATION, value);
    case HSA_ISA_INFO_WORKGROUP_MAX_DIM:
        return put_limit(HSA_AGENT_INFO_WORKGROUP_MAX_DIM, value);
    case HSA_ISA_INFO_WORKGROUP_MAX_SIZE:
        return put_limit(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, value);
    case HSA_ISA_INFO_GRID_MAX_DIM:
        return put_limit(HSA_AGENT_INFO_GRID_MAX_DIM, value);
    case HSA_ISA_INFO_FBARRIER_MAX_SIZE:
        return put_limit(HSA_AGENT_INFO_FBARRIER_MAX_SIZE, value);
    }
    return RH_HSA_NO_ATTRIBUTE(__func__, attribute);
}

hsa_status_t hsa_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, uint32_t index,
                              void *value) {
    RH_HSA_CHECK(index == 0, INVALID_INDEX, "index = %u, and there is one call convention", index);
    return hsa_isa_get_info_alt(isa, attribute, value);
}

static hsa_status_t put_no_policies(const char *call, hsa_profile_t profile, uint16_t *mask) {
    if (mask == NULL || profile > HSA_PROFILE_FULL)
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ARGUMENT,
                             "mask is NULL, or profile = %u is unknown", profile);
    return RH_HSA_PUT(mask, uint16_t, 0);
}

hsa_status_t hsa_isa_get_exception_policies(hsa_isa_t isa, hsa_profile_t profile, uint16_t *mask) {
    RH_HSA_TRY(check_isa(__func__, isa));
    return put_no_policies(__func__, profile, mask);
}

hsa_status_t hsa_agent_get_exception_policies(hsa_agent_t agent, hsa_profile_t profile,
                                              uint16_t *mask) {
    RH_HSA_TRY(rh_agent_find(__func__, agent, &(rh_device *){NULL}));
    return put_no_policies(__func__, profile, mask);
}

hsa_status_t hsa_isa_get_round_method(hsa_isa_t isa, hsa_fp_type_t type, hsa_flush_mode_t flush,
                                      hsa_round_method_t *method) {
    RH_HSA_TRY(check_isa(__func__, isa));
    RH_HSA_NEED(method);
    RH_HSA_CHECK(type == HSA_FP_TYPE_16 || type == HSA_FP_TYPE_32 || type == HSA_FP_TYPE_64,
                 INVALID_ARGUMENT, "type = %u is unknown", type);
    RH_HSA_CHECK(flush == HSA_FLUSH_MODE_FTZ || flush == HSA_FLUSH_MODE_NON_FTZ, INVALID_ARGUMENT,
                 "flush = %u is unknown", flush);
    return RH_HSA_PUT(method, hsa_round_method_t, HSA_ROUND_METHOD_SINGLE);
}

hsa_status_t hsa_isa_compatible(hsa_isa_t code_isa, hsa_isa_t agent_isa, bool *compatible) {
    RH_HSA_TRY(check_isa(__func__, code_isa));
    RH_HSA_TRY(check_isa(__func__, agent_isa));
    RH_HSA_NEED(compatible);
    return RH_HSA_PUT(compatible, bool, true);
}

hsa_status_t hsa_isa_iterate_wavefronts(
    hsa_isa_t isa, hsa_status_t (*visit)(hsa_wavefront_t wavefront, void *data), void *data) {
    RH_HSA_TRY(check_isa(__func__, isa));
    RH_HSA_NEED(visit);
    return visit((hsa_wavefront_t){RH_WAVEFRONT_HANDLE}, data);
}

hsa_status_t hsa_wavefront_get_info(hsa_wavefront_t wavefront, hsa_wavefront_info_t attribute,
                                    void *value) {
    RH_HSA_ENTER();
    RH_HSA_NEED(value);
    RH_HSA_CHECK(wavefront.handle == RH_WAVEFRONT_HANDLE && rh_agents_device_count() > 0,
                 INVALID_WAVEFRONT, "the handle is no wavefront's");
    if (attribute != HSA_WAVEFRONT_INFO_SIZE)
        return RH_HSA_NO_ATTRIBUTE(__func__, attribute);
    return put_limit(HSA_AGENT_INFO_WAVEFRONT_SIZE, value);
}
