// The fake driver's kernel launches.
#include "support/fake_cuda/modules.h"

#include "backend/cuda/kernels.h"
#include "kernel/fault.h"
#include "kernel/runner.h"

#include <stdalign.h>
#include <string.h>

typedef struct {
    fake_work work;
    const fake_function *function;
    rh_launch_shape shape;
    rh_grid_param grid;
    alignas(max_align_t) char params[RH_MAX_PARAM_BYTES];
} launch_work;

static int blocks_that_fit(const fake_function *function, uint64_t threads, size_t shared_bytes) {
    if (threads > fake_max_threads(function) ||
        shared_bytes > (size_t)function->max_dynamic_shared_bytes)
        return 0;
    const size_t by_threads = FAKE_THREADS_A_MULTIPROCESSOR / rh_round_up(threads, 32);
    const size_t by_memory =
        FAKE_OPTIONAL_SHARED_BYTES / rh_max(shared_bytes + function->info->static_shared_bytes, 1);
    return (int)rh_min(rh_min(by_threads, by_memory), FAKE_BLOCKS_A_MULTIPROCESSOR);
}

static uint64_t resident_blocks(const fake_function *function, const rh_launch_shape *shape) {
    return (uint64_t)blocks_that_fit(function, rh_volume(shape->block),
                                     shape->dynamic_shared_bytes) *
           FAKE_MULTIPROCESSORS;
}

static CUresult run(fake_work *work, fake_device *device) {
    launch_work *launch = (launch_work *)work;
    launch->shape.multi_grid = &launch->grid.grids;
    const fake_function *function = launch->function;
    FAKE_RULE(function->own == NULL || function->own->may_run(device, launch->params),
              FAKE_ILLEGAL_ADDRESS);
    const bool fills = rh_volume(launch->shape.grid) >= resident_blocks(function, &launch->shape);
    rh_status status = RH_OK;
    rh_runner runner;
    rh_runner_init(&runner);
    rh_fault_take_first();
    fake_compute_begin(device, fills);
    if (function->own != NULL)
        fake_own_kernel_run(function->own, &launch->shape, launch->params);
    else
        status =
            rh_runner_run(&runner, function->twin, function->index, &launch->shape, launch->params);
    fake_compute_end(device, fills);
    return status == RH_OK                ? CUDA_SUCCESS
           : status == RH_ILLEGAL_ADDRESS ? FAKE_ILLEGAL_ADDRESS
           : status == RH_ASSERT_FAILED   ? FAKE_ASSERT
                                          : FAKE_LAUNCH_FAILED;
}

static CUresult check_shape(const fake_function *function, const rh_launch_shape *shape) {
    const uint32_t *grid = shape->grid, *block = shape->block;
    FAKE_RULE(rh_volume(grid) > 0 && grid[0] <= INT32_MAX && grid[1] <= 65535 && grid[2] <= 65535,
              FAKE_INVALID_VALUE);
    FAKE_RULE(rh_volume(block) > 0 && block[2] <= 64, FAKE_INVALID_VALUE);
    FAKE_RULE(resident_blocks(function, shape) > 0, FAKE_INVALID_VALUE);
    // On a GPU, the copy kernels count on this many threads.
    FAKE_RULE(function->own == NULL || rh_volume(block) == 1 ||
                  rh_volume(block) == RH_KERNEL_THREADS,
              FAKE_INVALID_VALUE);
    return shape->cooperative && rh_volume(grid) > resident_blocks(function, shape)
               ? FAKE_COOPERATIVE_TOO_LARGE
               : CUDA_SUCCESS;
}

static CUresult launch(CUfunction function, rh_launch_shape shape, CUstream stream,
                       void **arguments) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(function != NULL && function->device == fake_current &&
                  fake_stream_device(stream) == fake_current,
              FAKE_INVALID_HANDLE);
    FAKE_TRY(check_shape(function, &shape));
    const rh_kernel_info *info = function->info;
    FAKE_RULE(arguments != NULL || info->param_count == 0, FAKE_INVALID_VALUE);
    launch_work work = {{.run = run}, function, .shape = shape};
    for (uint32_t i = 0; i < info->param_count; i++)
        memcpy(work.params + info->params[i].offset, arguments[i], info->params[i].size);
    if (info->flags & RH_KERNEL_USES_GRID) {
        FAKE_RULE(arguments != NULL, FAKE_INVALID_VALUE);
        work.grid = *(const rh_grid_param *)arguments[info->param_count];
        FAKE_RULE(work.grid.cooperative == shape.cooperative, FAKE_INVALID_VALUE);
    }
    fake.usage.launches++;
    return fake_enqueue(stream, &work.work, offsetof(launch_work, params) + info->param_bytes);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    const rh_launch_shape shape = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, .cooperative = false};
    return extra == NULL ? launch(function, shape, stream, arguments) : FAKE_NOT_SUPPORTED;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void **arguments) {
    const rh_launch_shape shape = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, .cooperative = true};
    return launch(function, shape, stream, arguments);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    FAKE_RULE(threads > 0, FAKE_INVALID_VALUE);
    *blocks = blocks_that_fit(function, (uint64_t)threads, shared_bytes);
    return CUDA_SUCCESS;
}
