#include "kernel/runner.h"

#include "base/util.h"
#include "kernel/module.h"

#include <stdio.h>
#include <string.h>

// Blocks that take turns at a grid-stride loop read as far in one stretch as they have threads.
// This many keep the processor's own prefetching busy,
#define RESIDENT_THREADS 4096
// if what they keep leaves room in the second-level cache.
#define RESIDENT_BYTES (128 * RH_KIB)

static bool can_run(const rh_vector_kernel *form, const rh_launch_shape *shape) {
    return form->run != NULL && (!form->is_for_short_grids ||
                                 (uint64_t)shape->grid[0] * shape->block[0] <= RH_MAX_SHORT_GRID);
}

// NULL to run thread by thread.
static const rh_vector_kernel *choose_vector(const rh_cpu_module *module, uint32_t kernel,
                                             const rh_launch_shape *shape) {
    if (module->whole == NULL)
        return NULL;
    const uint32_t *block = shape->block;
    const bool has_rows = block[1] * block[2] > 1;
    const rh_vector_kernel *whole = &module->whole[kernel];
    if (can_run(whole, shape) && (block[0] & (whole->lanes - 1U)) == 0 &&
        (whole->cut != RH_CUT_ONE_ROW || !has_rows))
        return whole;
    const rh_image *image = module->image;
    const rh_vector_kernel *ragged = &image->cpu->ragged[kernel];
    const bool warps_span_rows = (image->kernels[kernel].flags & RH_KERNEL_USES_WARP) && has_rows &&
                                 block[0] % image->warp_size != 0;
    return can_run(ragged, shape) && (ragged->cut == RH_CUT_BLOCK || !warps_span_rows) ? ragged
                                                                                       : NULL;
}

static uint32_t cut_into_groups(const rh_vector_kernel *vector, const uint32_t *block,
                                rh_group *out) {
    if (vector->cut == RH_CUT_ONE_ROW) // Its code needs only their number.
        return block[0] / vector->lanes;
    const uint32_t as_one_row[] = {(uint32_t)rh_volume(block), 1, 1};
    const uint32_t *size = vector->cut == RH_CUT_BLOCK ? as_one_row : block;
    uint32_t count = 0;
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++)
            for (uint32_t x = 0; x < size[0]; x += vector->lanes)
                out[count++] = (rh_group){
                    UINT64_MAX >> (RH_MAX_WARP_LANES - rh_min(size[0] - x, vector->lanes)),
                    (uint16_t)x, (uint16_t)y, (uint16_t)z};
    return count;
}

static void size_blocks(rh_launch *launch) {
    const rh_thread_kernel *kernel = launch->threads;
    const rh_extent last =
        kernel->shared_count == 0 ? (rh_extent){0} : kernel->shared[kernel->shared_count - 1];
    launch->static_shared_bytes = rh_round_up(last.offset + last.size + 1, RH_CPU_ALIGNMENT);
    launch->shared_bytes = launch->static_shared_bytes +
                           rh_round_up(launch->block.dynamic_shared_bytes, RH_CPU_ALIGNMENT);
    launch->resident_count = 1;
    launch->frame_bytes = 0;
    if (launch->vector == NULL)
        return;
    const size_t groups = launch->block.group_count;
    launch->frame_bytes = rh_round_up(groups * launch->vector->frame_bytes +
                                          (groups + RH_PROGRESS_WORDS) * sizeof(uint32_t),
                                      RH_CPU_ALIGNMENT);
    if (launch->vector->pauses && !launch->block.cooperative)
        launch->resident_count = (uint32_t)rh_clamp(
            rh_min(RESIDENT_THREADS / rh_volume(launch->block.block_size),
                   RESIDENT_BYTES / (launch->shared_bytes + launch->frame_bytes)),
            1, RH_MOST_RESIDENT_BLOCKS);
}

// A runner takes 65,536 numbers at a time.
static uint64_t next_serial(uint64_t previous) {
    static _Atomic uint64_t taken;
    return (uint16_t)previous != UINT16_MAX ? previous + 1 : ++taken << 16;
}

__attribute__((noinline)) static void set_up(rh_runner *runner, rh_cpu_module *module,
                                             uint32_t kernel, const rh_launch_shape *shape) {
    const rh_image *image = module->image;
    runner->module_serial = module->serial;
    runner->kernel = kernel;
    runner->param_bytes = image->kernels[kernel].param_bytes;
    runner->shape = *shape;
    runner->history = &module->histories[kernel];

    rh_launch *launch = &runner->launch;
    launch->serial = next_serial(launch->serial);
    launch->name = image->kernels[kernel].name;
    launch->threads = &image->cpu->threads[kernel];
    launch->vector = choose_vector(module, kernel, shape);
    launch->watcher = shape->watcher;
    launch->variable_bytes = module->variable_bytes;
    launch->heap = module->heap;
    launch->block_count = rh_volume(shape->grid);

    rh_block *block = &launch->block;
    memcpy(block->block_size, shape->block, sizeof shape->block);
    memcpy(block->grid_size, shape->grid, sizeof shape->grid);
    block->warp_size = image->warp_size;
    block->dynamic_shared_bytes = shape->dynamic_shared_bytes;
    block->cooperative = shape->cooperative;
    block->variables = module->variables;
    block->group_count =
        launch->vector == NULL ? 0 : cut_into_groups(launch->vector, shape->block, runner->groups);
    block->multi_grid = shape->multi_grid != NULL ? *shape->multi_grid : (rh_multi_grid){0};
    size_blocks(launch);
}

// What a shape points to may have changed, so a launch on several devices is always set up anew.
static bool is_set_up(const rh_runner *runner, const rh_cpu_module *module, uint32_t kernel,
                      const rh_launch_shape *shape) {
    const rh_launch_shape *last = &runner->shape;
    return runner->module_serial == module->serial && runner->kernel == kernel &&
           memcmp(last, shape, offsetof(rh_launch_shape, cooperative) + sizeof(bool)) == 0 &&
           last->watcher == shape->watcher && last->multi_grid == NULL && shape->multi_grid == NULL;
}

void rh_runner_init(rh_runner *runner) {
    runner->module_serial = 0;
    runner->launch = (rh_launch){.serial = UINT16_MAX,
                                 .params = runner->params,
                                 .block.groups = runner->groups,
                                 .message = runner->message};
}

rh_status rh_runner_run(rh_runner *runner, rh_cpu_module *module, uint32_t kernel,
                        const rh_launch_shape *shape, const void *params) {
    rh_launch *launch = &runner->launch;
    if (!is_set_up(runner, module, kernel, shape))
        set_up(runner, module, kernel, shape);
    if (runner->param_bytes != 0)
        memcpy(runner->params, params, runner->param_bytes);
    rh_grid_run(launch, runner->history);
    if (launch->watcher != NULL)
        launch->watcher->finish(launch->watcher);
    if (launch->printed) {
        launch->printed = false;
        fflush(stdout);
    }
    return launch->status == RH_OK ? RH_OK : rh_fail(launch->status, "%s", launch->message);
}
