// Every way to launch a kernel.
#include "core/launch.h"
#include "base/util.h"
#include "core/event.h"
#include "core/grids.h"
#include "hip/convert.h"
#include "hip/observed.h"

#include <string.h>

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    hipStream_t stream;
    bool cooperative;
} configuration;

static inline rh_launch_shape shape_of(const configuration *config) {
    return (rh_launch_shape){
        .grid = {config->grid.x, config->grid.y, config->grid.z},
        .block = {config->block.x, config->block.y, config->block.z},
        .dynamic_shared_bytes = (uint32_t)rh_min(config->shared_bytes, UINT32_MAX),
        .cooperative = config->cooperative,
    };
}

static inline rh_status launch(const configuration *config, const void *kernel, void **args) {
    rh_launch_shape shape = shape_of(config);
    rh_stream *stream;
    RH_TRY(rh_stream_find(config->stream, &stream));
    return rh_observed_kernel_launch(stream, kernel, &shape, args);
}

hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                           size_t sharedBytes, hipStream_t stream) {
    return RH_HIP(launch(&(configuration){grid, block, sharedBytes, stream, false}, kernel, args));
}

hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                                      unsigned sharedBytes, hipStream_t stream) {
    return RH_HIP(launch(&(configuration){grid, block, sharedBytes, stream, true}, kernel, args));
}

// The attributes other than "cooperative" are hints.
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *kernel, void **args) {
    RH_HIP_NEED(config);
    configuration wanted = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                            config->stream, false};
    for (unsigned i = 0; i < config->numAttrs; i++) {
        RH_HIP_NEED(config->attrs);
        RH_HIP_TRY(rh_hip_check_choice("id", config->attrs[i].id, hipLaunchAttributeMemSyncDomain));
        if (config->attrs[i].id == hipLaunchAttributeCooperative)
            wanted.cooperative = config->attrs[i].val.cooperative != 0;
    }
    return RH_HIP(launch(&wanted, kernel, args));
}

static rh_status find_optional_event(hipEvent_t event, rh_event **out) {
    *out = NULL;
    return event == NULL ? RH_OK
                         : rh_hip_recode(rh_event_find(event, out), RH_BAD_HANDLE, RH_BAD_ARGUMENT);
}

// hipExtAnyOrderLaunch only permits a kernel to start early, so stream order honours it.
hipError_t hipExtLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                              size_t sharedBytes, hipStream_t stream, hipEvent_t start,
                              hipEvent_t stop, int flags) {
    rh_stream *queue;
    rh_event *before, *after;
    (void)flags;
    RH_HIP_TRY(rh_stream_find(stream, &queue));
    RH_HIP_TRY(find_optional_event(start, &before));
    RH_HIP_TRY(find_optional_event(stop, &after));
    if (after != NULL) // Its record would refuse too late.
        RH_HIP_TRY(rh_event_check_stream(after, queue));
    if (before != NULL)
        RH_HIP_TRY(rh_event_record(before, queue));
    RH_HIP_TRY(launch(&(configuration){grid, block, sharedBytes, stream, false}, kernel, args));
    return RH_HIP(after != NULL ? rh_event_record(after, queue) : RH_OK);
}

static rh_status check_several(const void *launches, long long count, unsigned flags) {
    int devices;
    RH_TRY(rh_device_count(&devices));
    RH_NEED(launches);
    if (count < 1 || count > devices)
        return rh_fail(RH_BAD_ARGUMENT, "count = %lld is not from 1 to %d", count, devices);
    return rh_hip_check_flags(flags, hipCooperativeLaunchMultiDeviceNoPreSync |
                                         hipCooperativeLaunchMultiDeviceNoPostSync);
}

static rh_status launch_several(const hipLaunchParams *launches, int count, unsigned flags,
                                bool cooperative) {
    rh_grid grids[RH_MAX_DEVICES];
    RH_TRY(check_several(launches, count, flags));
    for (int i = 0; i < count; i++) {
        const hipLaunchParams *next = &launches[i];
        const configuration config = {next->gridDim, next->blockDim, next->sharedMem, next->stream,
                                      cooperative};
        grids[i] =
            (rh_grid){.key = next->func, .shape = shape_of(&config), .arguments = next->args};
        RH_TRY(rh_stream_find(next->stream, &grids[i].stream));
    }
    const rh_joins joins = (flags & hipCooperativeLaunchMultiDeviceNoPreSync ? 0 : RH_JOIN_BEFORE) |
                           (flags & hipCooperativeLaunchMultiDeviceNoPostSync ? 0 : RH_JOIN_AFTER);
    return rh_grids_launch(grids, count, joins, rh_observed_kernel_launch);
}

hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *launches, int count,
                                              unsigned flags) {
    return RH_HIP(launch_several(launches, count, flags, false));
}

hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *launches, int count,
                                                 unsigned flags) {
    return RH_HIP(launch_several(launches, count, flags, true));
}

hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *launches,
                                                       unsigned count, unsigned flags) {
    hipLaunchParams by_key[RH_MAX_DEVICES];
    RH_HIP_TRY(check_several(launches, count, flags));
    for (unsigned i = 0; i < count; i++) {
        const hipFunctionLaunchParams *next = &launches[i];
        by_key[i] =
            (hipLaunchParams){.func = next->function,
                              .gridDim = {next->gridDimX, next->gridDimY, next->gridDimZ},
                              .blockDim = {next->blockDimX, next->blockDimY, next->blockDimZ},
                              .args = next->kernelParams,
                              .sharedMem = next->sharedMemBytes,
                              .stream = next->hStream};
    }
    return RH_HIP(launch_several(by_key, (int)count, flags, true));
}

// For the calls that give all the arguments in one block, laid out as the kernel takes them.
static rh_status launch_packed(const configuration *config, const void *key, char *packed,
                               size_t size) {
    rh_stream *stream;
    rh_kernel kernel;
    void *args[RH_MAX_PARAM_BYTES];
    RH_TRY(rh_stream_find(config->stream, &stream));
    RH_TRY(rh_kernel_find(stream->device, key, &kernel));
    for (uint32_t i = 0; i < kernel.info->param_count; i++) {
        const rh_kernel_param *param = &kernel.info->params[i];
        if (packed == NULL || param->offset + param->size > size)
            return rh_fail(RH_BAD_ARGUMENT, "%zu bytes do not hold argument %u", size, i);
        args[i] = packed + param->offset;
    }
    return launch(config, key, args);
}

// A function's handle is its kernel's key.
static rh_status launch_function(const configuration *config, hipFunction_t function, void **args,
                                 void **extra) {
    if (extra == NULL)
        return launch(config, function, args);
    if (args != NULL || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
        extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[3] == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "give either args, or a buffer and its size in extra");
    return launch_packed(config, function, extra[1], *(size_t *)extra[3]);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                 unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                                 unsigned sharedBytes, hipStream_t stream, void **args,
                                 void **extra) {
    const configuration config = {
        {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream, false};
    return RH_HIP(launch_function(&config, function, args, extra));
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                            unsigned gridZ, unsigned blockX, unsigned blockY,
                                            unsigned blockZ, unsigned sharedBytes,
                                            hipStream_t stream, void **args) {
    const configuration config = {
        {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream, true};
    return RH_HIP(launch(&config, function, args));
}

// A launch's arguments are evaluated between its push and its pop, and may launch kernels too.
#define MAX_NESTED_LAUNCHES 16

typedef struct {
    configuration config;
    char *packed; // RH_MAX_PARAM_BYTES, once hipSetupArgument has been called.
} pending_launch;

typedef struct rh_launch_stack {
    size_t count;
    pending_launch launches[MAX_NESTED_LAUNCHES];
} launch_stack;

// A throwing argument abandons its launch, so a full stack drops its oldest entry and goes on.
__attribute__((cold, noinline, preserve_most)) static void make_room(void) {
    static _Thread_local launch_stack stack;
    rh_this_caller.pending = &stack;
    if (stack.count < MAX_NESTED_LAUNCHES)
        return;
    free(stack.launches[0].packed);
    memmove(stack.launches, stack.launches + 1, --stack.count * sizeof stack.launches[0]);
}

static inline void push(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream) {
    if (rh_this_caller.pending == NULL || rh_this_caller.pending->count == MAX_NESTED_LAUNCHES)
        make_room();
    launch_stack *stack = rh_this_caller.pending;
    stack->launches[stack->count++] =
        (pending_launch){{grid, block, shared_bytes, stream, false}, NULL};
}

// NULL when no launch has been configured.
static inline pending_launch *innermost(void) {
    launch_stack *stack = rh_this_caller.pending;
    return stack != NULL && stack->count > 0 ? &stack->launches[stack->count - 1] : NULL;
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                      hipStream_t stream) {
    push(grid, block, sharedBytes, stream);
    return hipSuccess;
}

hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t sharedBytes, hipStream_t stream) {
    push(grid, block, sharedBytes, stream);
    return RH_HIP(RH_OK);
}

#define UNCONFIGURED() RH_HIP_FAIL(hipErrorMissingConfiguration, "no launch has been configured")

hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                                     hipStream_t *stream) {
    const pending_launch *top = innermost();
    if (top == NULL) { // A stub launches whatever this returns, so it gets a shape that is refused.
        *grid = *block = (dim3){0, 0, 0};
        *sharedBytes = 0;
        *stream = NULL;
        return UNCONFIGURED();
    }
    rh_this_caller.pending->count--;
    *grid = top->config.grid;
    *block = top->config.block;
    *sharedBytes = top->config.shared_bytes;
    *stream = top->config.stream;
    if (top->packed != NULL)
        free(top->packed);
    return hipSuccess;
}

hipError_t hipSetupArgument(const void *argument, size_t size, size_t offset) {
    pending_launch *top = innermost();
    if (top == NULL)
        return UNCONFIGURED();
    RH_HIP_NEED(argument);
    if (offset > RH_MAX_PARAM_BYTES || size > RH_MAX_PARAM_BYTES - offset)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT,
                              "%zu bytes at offset %zu run past the %d of a launch", size, offset,
                              RH_MAX_PARAM_BYTES));
    if (top->packed == NULL && (top->packed = calloc(1, RH_MAX_PARAM_BYTES)) == NULL)
        return RH_HIP(rh_out_of_records());
    memcpy(top->packed + offset, argument, size);
    return RH_HIP(RH_OK);
}

hipError_t hipLaunchByPtr(const void *kernel) {
    if (innermost() == NULL)
        return UNCONFIGURED();
    const pending_launch top = *innermost();
    rh_this_caller.pending->count--;
    const rh_status status =
        launch_packed(&top.config, kernel, top.packed, top.packed != NULL ? RH_MAX_PARAM_BYTES : 0);
    free(top.packed);
    return RH_HIP(status);
}
