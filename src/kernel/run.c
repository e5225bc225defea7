// Chooses a kernel's code for a launch, and sets the launch up.
#include "kernel/run.h"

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

rh_status rh_cpu_kernel_run(rh_cpu_module *module, uint32_t kernel, const rh_launch_shape *shape,
                            const void *params) {
    const rh_image *image = module->image;
    _Alignas(RH_CPU_ALIGNMENT) char aligned_params[RH_MAX_PARAM_BYTES];
    if (image->kernels[kernel].param_bytes != 0)
        memcpy(aligned_params, params, image->kernels[kernel].param_bytes);
    const rh_vector_kernel *vector = choose_vector(module, kernel, shape);
    rh_group groups[RH_MAX_BLOCK_THREADS];
    const uint32_t group_count = vector == NULL ? 0 : cut_into_groups(vector, shape->block, groups);
    char message[RH_MESSAGE_BYTES];
    rh_launch launch = {
        .name = image->kernels[kernel].name,
        .threads = &image->cpu->threads[kernel],
        .vector = vector,
        .params = aligned_params,
        .watcher = shape->watcher,
        .variable_bytes = module->variable_bytes,
        .heap = module->heap,
        .block = {.warp_size = image->warp_size,
                  .dynamic_shared_bytes = shape->dynamic_shared_bytes,
                  .group_count = group_count,
                  .groups = groups,
                  .cooperative = shape->cooperative,
                  .variables = module->variables},
        .message = message,
        .block_count = rh_volume(shape->grid),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .opened = PTHREAD_COND_INITIALIZER,
        .left = PTHREAD_COND_INITIALIZER,
    };
    memcpy(launch.block.block_size, shape->block, sizeof shape->block);
    memcpy(launch.block.grid_size, shape->grid, sizeof shape->grid);
    if (shape->multi_grid != NULL)
        launch.block.multi_grid = *shape->multi_grid;
    size_blocks(&launch);
    rh_grid_run(&launch, &module->histories[kernel]);
    if (launch.watcher != NULL)
        launch.watcher->finish(launch.watcher);
    if (launch.printed)
        fflush(stdout);
    return launch.status == RH_OK ? RH_OK : rh_fail(launch.status, "%s", launch.message);
}
