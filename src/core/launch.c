#include "core/launch.h"

#include "core/memory.h"
#include "core/registration.h"
#include "core/state.h"

#include <string.h>

static rh_status check_sizes(const char *what, const uint32_t sizes[3], const int limits[3]) {
#pragma unroll
    for (int axis = 0; axis < 3; axis++)
        if (sizes[axis] - 1 >= (uint32_t)limits[axis])
            return rh_fail(RH_BAD_LAUNCH_SHAPE, "the %s has %u along %c, which must be 1 to %d",
                           what, sizes[axis], "xyz"[axis], limits[axis]);
    return RH_OK;
}

__attribute__((always_inline)) static inline rh_status check_shape(const rh_device_info *limits,
                                                                   const rh_kernel_info *kernel,
                                                                   const rh_launch_shape *shape) {
    RH_TRY(check_sizes("block", shape->block, limits->max_block));
    RH_TRY(check_sizes("grid", shape->grid, limits->max_grid));
    const size_t threads = rh_volume(shape->block);
    if (threads > (size_t)limits->max_threads_per_block)
        return rh_fail(RH_BAD_LAUNCH_SHAPE, "the block has %zu threads, and the device allows %d",
                       threads, limits->max_threads_per_block);
    if (kernel->max_threads != 0 && threads > kernel->max_threads)
        return rh_fail(RH_LAUNCH_TOO_LARGE, "the block has %zu threads, and %s is bounded at %u",
                       threads, kernel->name, kernel->max_threads);
    const size_t shared = (size_t)kernel->static_shared_bytes + shape->dynamic_shared_bytes;
    if (shared > (size_t)limits->shared_bytes_per_block)
        return rh_fail(RH_BAD_ARGUMENT, "%s needs %zu bytes of shared memory, and a block has %d",
                       kernel->name, shared, limits->shared_bytes_per_block);
    return RH_OK;
}

__attribute__((noinline)) static rh_status
check_resident(const rh_device *device, const rh_kernel *kernel, const rh_launch_shape *shape) {
    int per_unit;
    RH_TRY(device->backend->kernel_occupancy(kernel->code, kernel->index,
                                             (int)rh_volume(shape->block),
                                             shape->dynamic_shared_bytes, &per_unit));
    const size_t most = (size_t)per_unit * (size_t)device->info.compute_units;
    if (rh_volume(shape->grid) <= most)
        return RH_OK;
    return rh_fail(RH_COOPERATIVE_TOO_LARGE, "the grid has %zu blocks, and %zu can run at once",
                   (size_t)rh_volume(shape->grid), most);
}

static rh_status check_arguments(const rh_kernel_info *kernel, void *const *arguments) {
    for (uint32_t i = 0; i < kernel->param_count; i++)
        if (arguments == NULL || arguments[i] == NULL)
            return rh_fail(RH_BAD_ARGUMENT, "argument %u of %s is missing", i, kernel->name);
    return RH_OK;
}

// Any argument of a pointer's size is taken for one.
__attribute__((noinline)) static void
lend_arguments(const rh_device *device, const rh_kernel_info *kernel, void *const *arguments) {
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const void *address;
        if (kernel->params[i].size != sizeof address)
            continue;
        memcpy((void *)&address, arguments[i], sizeof address);
        const rh_allocation memory = rh_memory_find(address);
        rh_memory_lend(&memory, device);
    }
}

__attribute__((always_inline)) static inline rh_status prepare(rh_device *device, const void *key,
                                                               const rh_launch_shape *shape,
                                                               void *const *arguments,
                                                               rh_kernel *out) {
    RH_TRY(rh_kernel_find(device, key, out));
    RH_TRY(check_shape(&device->info, out->info, shape));
    RH_TRY(check_arguments(out->info, arguments));
    if (shape->cooperative)
        RH_TRY(check_resident(device, out, shape));
    rh_modules_load_all(device);
    return RH_OK;
}

rh_status rh_kernel_prepare(rh_device *device, const void *key, const rh_launch_shape *shape,
                            void *const *arguments) {
    rh_kernel kernel;
    return prepare(device, key, shape, arguments, &kernel);
}

__attribute__((noinline)) static rh_status submit_once_pinned(rh_lane *lane,
                                                              const rh_command *command) {
    RH_TRY(rh_lane_flush(lane));
    // From here a new registration pins at once, so none can slip in between the two steps.
    rh_lanes_begin_stall(lane->lanes);
    rh_status status = rh_registrations_pin_all();
    if (status == RH_OK)
        status = rh_lane_submit(lane, command);
    rh_lanes_end_stall(lane->lanes);
    return status;
}

rh_status rh_kernel_launch(rh_stream *stream, const void *key, const rh_launch_shape *shape,
                           void *const *arguments) {
    rh_device *device = stream->device;
    rh_kernel kernel;
    RH_TRY(prepare(device, key, shape, arguments, &kernel));
    if (rh_devices_several_open())
        lend_arguments(device, kernel.info, arguments);
    RH_TRY(rh_stream_order(stream));
    rh_command command; // An initialiser would clear the whole union.
    command.type = RH_COMMAND_LAUNCH;
    command.launch = (rh_kernel_call){kernel.code, kernel.index, kernel.info, shape, arguments};
    return device->backend->is_host ? rh_lane_submit(rh_stream_lane(stream), &command)
                                    : submit_once_pinned(rh_stream_lane(stream), &command);
}

rh_status rh_kernel_get_usage(rh_device *device, const void *key, rh_kernel_usage *out) {
    rh_kernel kernel;
    RH_TRY(rh_kernel_find(device, key, &kernel));
    return device->backend->kernel_usage(kernel.code, kernel.index, out);
}

rh_status rh_kernel_get_occupancy(rh_device *device, const void *key, int threads,
                                  size_t dynamic_shared_bytes, int *out) {
    rh_kernel kernel;
    RH_TRY(rh_kernel_find(device, key, &kernel));
    if (threads <= 0)
        return rh_fail(RH_BAD_ARGUMENT, "the block size is %d", threads);
    *out = 0;
    if (threads > device->info.max_threads_per_block ||
        dynamic_shared_bytes > (size_t)device->info.shared_bytes_per_block)
        return RH_OK;
    return device->backend->kernel_occupancy(kernel.code, kernel.index, threads,
                                             dynamic_shared_bytes, out);
}
