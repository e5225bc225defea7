// Finds entry points by name or by number.
#include "base/util.h"
#include "hip/result.h"

#include <string.h>

// Only their addresses are taken here, so their signatures do not matter.
#define RH_TOPIC(title)
#define RH_UNSUPPORTED(node, name) void rh_entry_##name(void) __asm__(#name);
#define RH_SUPPORTED(node, name) void rh_entry_##name(void) __asm__(#name);
#include "hip/calls.def"
#undef RH_SUPPORTED
#undef RH_UNSUPPORTED

typedef struct {
    const char *name;
    void (*address)(void);
} entry;

static const entry entries[] = {
#define RH_UNSUPPORTED(node, name) {#name, rh_entry_##name},
#define RH_SUPPORTED(node, name) {#name, rh_entry_##name},
#include "hip/calls.def"
};

#define FIRST_R0600_VERSION 600

static const entry *find(const char *name, const char *suffix) {
    const size_t length = strlen(name);
    for (size_t i = 0; i < RH_COUNT(entries); i++)
        if (strncmp(entries[i].name, name, length) == 0 &&
            strcmp(entries[i].name + length, suffix) == 0)
            return &entries[i];
    return NULL;
}

// Picks the form of the call that the headers of `version` would have picked.
static rh_status resolve(const char *name, int version, uint64_t flags, bool per_thread,
                         void **function) {
    RH_NEED(name);
    RH_NEED(function);
    if (flags > hipEnablePerThreadDefaultStream)
        return rh_hip_bad_flags(flags);
    const entry *found = version >= FIRST_R0600_VERSION ? find(name, "R0600") : NULL;
    if (flags == hipEnablePerThreadDefaultStream || (flags == hipEnableDefault && per_thread))
        found = found != NULL ? found : find(name, "_spt");
    found = found != NULL ? found : find(name, "");
    *function = NULL;
    if (found == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "there is no call named \"%.200s\"", name);
    memcpy(function, &found->address, sizeof *function);
    return RH_OK;
}

static rh_status proc_address(const char *name, void **function, int version, uint64_t flags,
                              bool per_thread, hipDriverProcAddressQueryResult *found) {
    const rh_status status = resolve(name, version, flags, per_thread, function);
    if (found != NULL)
        *found =
            status == RH_OK ? HIP_GET_PROC_ADDRESS_SUCCESS : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return status;
}

hipError_t hipGetProcAddress(const char *name, void **function, int version, uint64_t flags,
                             hipDriverProcAddressQueryResult *found) {
    return RH_HIP_ANYWHERE(proc_address(name, function, version, flags, false, found));
}

hipError_t hipGetProcAddress_spt(const char *name, void **function, int version, uint64_t flags,
                                 hipDriverProcAddressQueryResult *found) {
    return RH_HIP_ANYWHERE(proc_address(name, function, version, flags, true, found));
}

static rh_status entry_point(const char *name, void **function, uint64_t flags, bool per_thread,
                             hipDriverEntryPointQueryResult *found) {
    const rh_status status = resolve(name, HIP_VERSION, flags, per_thread, function);
    if (found != NULL)
        *found = status == RH_OK ? hipDriverEntryPointSuccess : hipDriverEntryPointSymbolNotFound;
    return status;
}

hipError_t hipGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                  hipDriverEntryPointQueryResult *found) {
    return RH_HIP_ANYWHERE(entry_point(name, function, flags, false, found));
}

hipError_t hipGetDriverEntryPoint_spt(const char *name, void **function, unsigned long long flags,
                                      hipDriverEntryPointQueryResult *found) {
    return RH_HIP_ANYWHERE(entry_point(name, function, flags, true, found));
}

const char *hipApiName(uint32_t id) {
    return id >= 1 && id <= RH_COUNT(entries) ? entries[id - 1].name : "unknown";
}
