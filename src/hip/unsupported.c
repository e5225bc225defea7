// The entry points that exist only so that programs link and load.
#include "hip/convert.h"

// None reads its arguments, so one signature serves them all. The label gives each its real name.
// They are weak, so that another file may check a call's arguments before it refuses.
#define RH_TOPIC(title)
#define RH_SUPPORTED(node, name)
#define RH_UNSUPPORTED(node, name)                                          \
    hipError_t rh_refuse_##name(void) __asm__(#name) __attribute__((weak)); \
    hipError_t rh_refuse_##name(void) {                                     \
        return refuse(#name);                                               \
    }

static hipError_t refuse(const char *call) {
    const rh_status status = rh_hip_start();
    return rh_hip_result(
        call,
        status != RH_OK ? status : rh_fail(RH_NOT_SUPPORTED, "rosehip does not support this call"));
}

#include "hip/calls.def"
