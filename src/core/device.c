#include "core/device.h"

#include "base/thread.h"
#include "core/array.h"
#include "core/caches.h"
#include "core/caller.h"
#include "core/heaps.h"
#include "core/limits.h"
#include "core/observer.h"
#include "core/state.h"

#include <stdlib.h>
#include <string.h>

static struct {
    pthread_once_t once; // The rest is fixed after it.
    rh_status status;
    char failure[RH_MESSAGE_BYTES];
    int count;
    rh_device_state devices[RH_MAX_DEVICES];
} runtime = {.once = PTHREAD_ONCE_INIT};

static pthread_mutex_t opening_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t open_devices;
static atomic_bool ending;
_Thread_local rh_caller rh_this_caller;

static rh_status add_device(const rh_backend *backend, int unit) {
    rh_device_state *state = &runtime.devices[runtime.count];
    *state =
        (rh_device_state){.public = {.ordinal = runtime.count, .unit = unit, .backend = backend},
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .streams = RH_LIST_INIT(state->streams),
                          .pools = RH_LIST_INIT(state->pools)};
    RH_TRY(backend->describe(unit, &state->public.info));
    rh_log(RH_LOG_INFO, "device %d is %s (%s), with %zu MiB", runtime.count,
           state->public.info.name, backend->name, state->public.info.memory_bytes / RH_MIB);
    runtime.count++;
    return RH_OK;
}

static void end(void) {
    ending = true;
    rh_timers_stop();
}

static _Thread_local bool forks_alone;

static void before_fork(void) {
    forks_alone = rh_thread_is_programs_only();
}

// Another thread may have been inside a call, whose locks nobody in the child would ever let go.
static void check_child(void) {
    if (!forks_alone)
        rh_fault_note(rh_fail(RH_FORKED, "the process was forked after its first call, and with "
                                         "other threads running; fork before either"));
}

static rh_status find_devices(void) {
    const rh_settings *settings = rh_settings_get();
    if (settings->problem[0] != '\0')
        return rh_fail(RH_BAD_SETTING, "%s", settings->problem);
    const rh_backend *backend;
    int units;
    RH_TRY(rh_backend_start(settings, &backend, &units));
    pthread_atfork(before_fork, NULL, check_child);
    (void)atexit(end); // After the driver's own, so that it runs before it.
    for (int i = 0; i < (settings->hides_devices ? settings->visible_count : units); i++) {
        const int unit = settings->hides_devices ? settings->visible[i] : i;
        if (unit >= units)
            break;
        RH_TRY(add_device(backend, unit));
    }
    if (runtime.count == 0)
        return rh_fail(RH_NO_DEVICE,
                       "HIP_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES shows none of the %d devices",
                       units);
    return RH_OK;
}

static void start_once(void) {
    if ((runtime.status = find_devices()) != RH_OK)
        memcpy(runtime.failure, rh_failure_text(), sizeof runtime.failure);
}

static rh_status start(void) {
    pthread_once(&runtime.once, start_once);
    return runtime.status == RH_OK ? rh_fault() : rh_fail(runtime.status, "%s", runtime.failure);
}

bool rh_process_ending(void) {
    return ending;
}

rh_status rh_device_count(int *out) {
    const rh_status status = start();
    *out = runtime.status == RH_OK ? runtime.count : 0;
    return status;
}

rh_device *rh_device_at(int ordinal) {
    return &runtime.devices[ordinal].public;
}

rh_status rh_device_get(int ordinal, rh_device **out) {
    RH_TRY(start());
    if (ordinal < 0 || ordinal >= runtime.count)
        return rh_fail(RH_BAD_DEVICE, "device = %d, and the devices are 0 to %d", ordinal,
                       runtime.count - 1);
    *out = rh_device_at(ordinal);
    return RH_OK;
}

rh_status rh_device_current(rh_device **out) {
    const rh_status status = rh_this_caller.device != NULL ? rh_fault() : rh_device_select(0);
    *out = rh_this_caller.device;
    return status;
}

rh_status rh_device_select(int ordinal) {
    return rh_device_get(ordinal, &rh_this_caller.device);
}

bool rh_device_is_reachable(const rh_device *device) {
    return device->backend->is_host && (rh_observing == NULL || !rh_observing->strict);
}

bool rh_device_is_open(const rh_device *device) {
    return rh_device_state_of(device)->open;
}

rh_device *rh_device_next_open(const rh_device *previous) {
    const uint64_t later =
        open_devices & (previous != NULL ? ~UINT64_C(1) << previous->ordinal : ~UINT64_C(0));
    return later != 0 ? rh_device_at((int)rh_lowest_bit(later)) : NULL;
}

bool rh_devices_several_open(void) {
    const uint64_t open = open_devices;
    return (open & (open - 1)) != 0;
}

static rh_status open_locked(rh_device *device) {
    rh_heap *staging;
    RH_TRY(device->backend->open(device->unit));
    RH_TRY(rh_heaps_open(device, &staging));
    rh_lanes_init(rh_device_lanes(device), device->backend, device->unit, &device->sleeps, staging);
    open_devices |= UINT64_C(1) << device->ordinal;
    rh_device_state_of(device)->open = true;
    // Now, since it would add a quarter to a first small copy. A failure shows at its first use.
    (void)rh_stream_null(device, &(rh_stream *){NULL});
    return RH_OK;
}

rh_status rh_device_open(rh_device *device) {
    if (rh_device_is_open(device))
        return RH_OK;
    pthread_mutex_lock(&opening_lock);
    const rh_status status = rh_device_is_open(device) ? RH_OK : open_locked(device);
    pthread_mutex_unlock(&opening_lock);
    return status;
}

rh_status rh_device_synchronize(rh_device *device) {
    if (!rh_device_is_open(device))
        return RH_OK;
    RH_TRY(rh_lanes_wait(rh_device_lanes(device)));
    RH_NOTIFY(RH_NOTICE_DEVICE_DONE, .device = device);
    rh_pools_settle(device);
    return RH_OK;
}

// The driver's own reset would also destroy the memory of other libraries in the process.
rh_status rh_device_reset(rh_device *device) {
    rh_device_state *state = rh_device_state_of(device);
    device->flags = 0;
    device->sleeps = false;
    state->enabled_peers = 0;
    RH_TRY(rh_device_synchronize(device));
    rh_limits_reset(device);
    if (!state->open)
        return RH_OK;
    RH_TRY(rh_streams_destroy_all(device));
    rh_pools_destroy_all(device);
    rh_arrays_reset(device);
    rh_heap_free_all(state->heap);
    RH_NOTIFY(RH_NOTICE_DEVICE_RESET, .device = device);
    if (device->backend->empty_heap != NULL)
        device->backend->empty_heap(device->unit);
    rh_caches_sweep_soon();
    return RH_OK;
}
