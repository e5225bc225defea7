// The conversions of convert.h that are off the fast paths.
#include "hip/convert.h"

rh_status rh_hip_start(void) {
    int count;
    return rh_device_count(&count);
}

rh_status rh_hip_set_device_flags(rh_device *device, unsigned flags) {
    const unsigned schedule = flags & hipDeviceScheduleMask;
    RH_TRY(rh_hip_check_flags(flags,
                              hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax));
    if (__builtin_popcount(schedule) > 1)
        return rh_hip_bad_flags(flags);
    device->flags = schedule;
    device->sleeps = schedule == hipDeviceScheduleBlockingSync;
    return RH_OK;
}

rh_status rh_hip_location_device(const hipMemLocation *location, rh_status bad_device,
                                 rh_device **out) {
    RH_NEED(location);
    if (location->type != hipMemLocationTypeDevice)
        return rh_hip_bad_choice("location.type", (int)location->type);
    return rh_hip_recode(rh_device_get(location->id, out), RH_BAD_DEVICE, bad_device);
}

static const hipMemAccessFlags access_flags[] = {
    [RH_ACCESS_NONE] = hipMemAccessFlagsProtNone,
    [RH_ACCESS_READ] = hipMemAccessFlagsProtRead,
    [RH_ACCESS_READ_WRITE] = hipMemAccessFlagsProtReadWrite,
};

static rh_status read_grant(const hipMemAccessDesc *grant, rh_status bad_device, rh_device **device,
                            rh_access *access) {
    RH_TRY(rh_hip_location_device(&grant->location, bad_device, device));
    for (*access = RH_ACCESS_NONE; *access <= RH_ACCESS_READ_WRITE; (*access)++)
        if (access_flags[*access] == grant->flags)
            return RH_OK;
    return rh_hip_bad_flags(grant->flags);
}

rh_status rh_hip_grant_all(const hipMemAccessDesc *grants, size_t count, rh_status bad_device,
                           rh_hip_grant_fn *apply, void *target) {
    rh_device *device;
    rh_access access;
    RH_NEED(grants);
    for (size_t i = 0; i < count; i++)
        RH_TRY(read_grant(&grants[i], bad_device, &device, &access));
    for (size_t i = 0; i < count; i++) {
        RH_TRY(read_grant(&grants[i], bad_device, &device, &access));
        RH_TRY(apply(target, device, access));
    }
    return RH_OK;
}

hipMemAccessFlags rh_hip_access_flags(rh_access access) {
    return access_flags[access];
}
