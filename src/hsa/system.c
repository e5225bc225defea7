// Opening and closing the runtime, and what it reports of the system as a whole.
#include "base/clock.h"
#include "hsa/agents.h"

#include <limits.h>

atomic_int rh_hsa_open_count;

// The core belongs to HIP as well, so the count only opens and closes this library's doors.
hsa_status_t hsa_init(void) {
    RH_HSA_TRY(rh_hsa_result(__func__, rh_agents_start()));
    int count = atomic_load(&rh_hsa_open_count);
    do {
        RH_HSA_CHECK(count < INT_MAX, REFCOUNT_OVERFLOW, "the runtime is open %d times", count);
    } while (!atomic_compare_exchange_weak(&rh_hsa_open_count, &count, count + 1));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down(void) {
    int count = atomic_load(&rh_hsa_open_count);
    do {
        RH_HSA_CHECK(count > 0, NOT_INITIALIZED, "every hsa_init has been matched already");
    } while (!atomic_compare_exchange_weak(&rh_hsa_open_count, &count, count - 1));
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
    RH_HSA_ENTER();
    RH_HSA_NEED(value);
    switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR:
    case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR:
        return RH_HSA_PUT(value, uint16_t, 1);
    case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR:
        return RH_HSA_PUT(value, uint16_t, HSA_AMD_INTERFACE_VERSION_MINOR);
    case HSA_AMD_SYSTEM_INFO_BUILD_VERSION:
        return RH_HSA_PUT(value, const char *, "rosehip " RH_VERSION);
    case HSA_SYSTEM_INFO_TIMESTAMP:
        return RH_HSA_PUT(value, uint64_t, rh_now());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
        return RH_HSA_PUT(value, uint64_t, RH_SECOND);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT:
        return RH_HSA_PUT(value, uint64_t, UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS:
        return RH_HSA_PUT(value, hsa_endianness_t, HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL:
        return RH_HSA_PUT(value, hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE);
    case HSA_SYSTEM_INFO_EXTENSIONS:
        return RH_HSA_PUT(value, uint8_t[128], 0);
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED:
        return RH_HSA_PUT(value, bool, true);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED:
    case HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_XNACK_ENABLED:
        return RH_HSA_PUT(value, bool, false);
    }
    return RH_HSA_NO_ATTRIBUTE(__func__, attribute);
}

#define NAME(extension) \
    case extension:     \
        return RH_HSA_PUT(name, const char *, #extension)

hsa_status_t hsa_extension_get_name(uint16_t extension, const char **name) {
    RH_HSA_ENTER();
    RH_HSA_NEED(name);
    switch (extension) {
        NAME(HSA_EXTENSION_FINALIZER);
        NAME(HSA_EXTENSION_IMAGES);
        NAME(HSA_EXTENSION_PERFORMANCE_COUNTERS);
        NAME(HSA_EXTENSION_PROFILING_EVENTS);
        NAME(HSA_EXTENSION_AMD_PROFILER);
        NAME(HSA_EXTENSION_AMD_LOADER);
        NAME(HSA_EXTENSION_AMD_AQLPROFILE);
        NAME(HSA_EXTENSION_AMD_PC_SAMPLING);
    }
    return rh_hsa_refuse(__func__, HSA_STATUS_ERROR_INVALID_ARGUMENT, "extension = %#x is unknown",
                         extension);
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t major, uint16_t minor,
                                            bool *supported) {
    return hsa_system_major_extension_supported(extension, major, &minor, supported);
}

hsa_status_t hsa_system_major_extension_supported(uint16_t extension, uint16_t major,
                                                  uint16_t *minor, bool *supported) {
    (void)major;
    RH_HSA_TRY(hsa_extension_get_name(extension, &(const char *){NULL}));
    RH_HSA_NEED(minor);
    RH_HSA_NEED(supported);
    return RH_HSA_PUT(supported, bool, false);
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent, uint16_t major,
                                           uint16_t minor, bool *supported) {
    return hsa_agent_major_extension_supported(extension, agent, major, &minor, supported);
}

hsa_status_t hsa_agent_major_extension_supported(uint16_t extension, hsa_agent_t agent,
                                                 uint16_t major, uint16_t *minor, bool *supported) {
    RH_HSA_TRY(rh_agent_find(__func__, agent, &(rh_device *){NULL}));
    return hsa_system_major_extension_supported(extension, major, minor, supported);
}
