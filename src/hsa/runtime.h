// What every HSA entry point shares: the open count, the statuses, and writing an attribute.
#pragma once

#include "base/status.h"
#include "base/util.h"

#include <hsa/hsa_ext_amd.h>

#include <stdatomic.h>
#include <string.h>

// The calls of hsa_init that no hsa_shut_down has matched yet.
extern atomic_int rh_hsa_open_count;

// Logs the cause under the call's name, and returns `status`.
#define rh_hsa_refuse(call, status, ...) (rh_hsa_log(call, __VA_ARGS__), (status))
void rh_hsa_log(const char *call, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

// The same for a failure of the core's, whose text this thread holds.
hsa_status_t rh_hsa_failure(const char *call, rh_status status) __attribute__((cold));

static inline hsa_status_t rh_hsa_result(const char *call, rh_status status) {
    return status == RH_OK ? HSA_STATUS_SUCCESS : rh_hsa_failure(call, status);
}

// For the calls whose only argument that the core can refuse is an allocation.
static inline hsa_status_t rh_hsa_allocation_result(const char *call, rh_status status) {
    return rh_hsa_result(call, status == RH_BAD_ARGUMENT ? RH_NOT_FOUND : status);
}

static inline hsa_status_t rh_hsa_enter(const char *call) {
    if (atomic_load_explicit(&rh_hsa_open_count, memory_order_acquire) > 0)
        return HSA_STATUS_SUCCESS;
    return rh_hsa_refuse(call, HSA_STATUS_ERROR_NOT_INITIALIZED, "hsa_init has not been called");
}

// The macros below return from the caller, which has nothing to unwind.
#define RH_HSA_TRY(call)                      \
    do {                                      \
        const hsa_status_t rh_tried = (call); \
        if (rh_tried != HSA_STATUS_SUCCESS)   \
            return rh_tried;                  \
    } while (0)

#define RH_HSA_CHECK(condition, error, ...)                                        \
    do {                                                                           \
        if (!(condition))                                                          \
            return rh_hsa_refuse(__func__, HSA_STATUS_ERROR_##error, __VA_ARGS__); \
    } while (0)

#define RH_HSA_NEED(pointer) RH_HSA_CHECK((pointer) != NULL, INVALID_ARGUMENT, #pointer " is NULL")

#define RH_HSA_ENTER() RH_HSA_TRY(rh_hsa_enter(__func__))

// Writes exactly one `type`, made from the initialisers that follow, and gives success.
#define RH_HSA_PUT(out, type, ...) \
    (memcpy(out, &(__typeof__(type)){__VA_ARGS__}, sizeof(type)), HSA_STATUS_SUCCESS)

#define RH_HSA_NO_ATTRIBUTE(call, attribute)                                             \
    rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ARGUMENT, "attribute = %#x is unknown", \
                  (unsigned)(attribute))
