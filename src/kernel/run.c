// Chooses a kernel's code for a launch, and shares the grid out among threads.
#include "kernel/run.h"

#include "base/thread.h"
#include "base/util.h"
#include "base/workers.h"
#include "kernel/blocks.h"
#include "kernel/module.h"

#include <stdio.h>
#include <string.h>

// Enough to even out blocks of unequal cost; few enough that claiming them costs nothing.
#define PIECES_A_WORKER 32

// NULL to run thread by thread. `rows` gets the block's size as the chosen code sees it.
static const rh_vector_kernel *choose_vector(const rh_cpu_module *module, uint32_t kernel,
                                             const uint32_t *block, uint32_t *rows) {
    const rh_image *image = module->image;
    memcpy(rows, block, 3 * sizeof *rows);
    const bool spans_rows = block[0] % image->warp_size != 0 && block[1] * block[2] > 1;
    if (spans_rows && (image->kernels[kernel].flags & RH_KERNEL_USES_WARP)) {
        kernel += image->kernel_count;
        rows[0] *= rows[1] * rows[2];
        rows[1] = rows[2] = 1;
    }
    return module->vectors != NULL && module->vectors[kernel].run != NULL ? &module->vectors[kernel]
                                                                          : NULL;
}

static uint32_t cut_into_groups(const rh_vector_kernel *vector, const uint32_t *size,
                                rh_group *out) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < size[1] * size[2]; row++)
        for (uint32_t x = 0; x < size[0]; x += vector->lanes)
            out[count++] =
                (rh_group){UINT64_MAX >> (RH_MAX_WARP_LANES - rh_min(size[0] - x, vector->lanes)),
                           (uint16_t)x, (uint16_t)(row % size[1]), (uint16_t)(row / size[1])};
    return count;
}

static void run_piece(void *context, uint32_t piece) {
    rh_launch *launch = context;
    const uint64_t share = launch->block_count / launch->piece_count;
    const uint64_t longer = launch->block_count % launch->piece_count;
    const uint64_t first = piece * share + rh_min(piece, longer);
    rh_blocks_run(launch, first, first + share + (piece < longer));
}

static void run_on_workers(rh_launch *launch) {
    const uint32_t most = rh_workers_width() * PIECES_A_WORKER;
    launch->piece_count = (uint32_t)rh_min(launch->block_count, most);
    rh_parallel_for(run_piece, launch, launch->piece_count);
}

static void *run_resident(void *context) {
    rh_launch *launch = context;
    const uint64_t block = launch->next_block++;
    rh_blocks_run(launch, block, block + 1);
    rh_launch_depart(launch);
    return NULL;
}

// Cooperative blocks may wait for each other in any way, so each has a thread.
static void run_all_at_once(rh_launch *launch) {
    uint64_t started = 0;
    for (; started < launch->block_count; started++) {
        const rh_status status = rh_thread_start("rh-block", run_resident, launch);
        if (status != RH_OK) {
            rh_launch_fail(launch, status);
            break;
        }
    }
    rh_launch_await_departures(launch, started);
}

rh_status rh_cpu_kernel_run(rh_cpu_module *module, uint32_t kernel, const rh_launch_shape *shape,
                            const void *params) {
    const rh_image *image = module->image;
    _Alignas(RH_CPU_ALIGNMENT) char aligned_params[RH_MAX_PARAM_BYTES];
    if (image->kernels[kernel].param_bytes != 0)
        memcpy(aligned_params, params, image->kernels[kernel].param_bytes);
    uint32_t rows[3];
    const rh_vector_kernel *vector = choose_vector(module, kernel, shape->block, rows);
    rh_group groups[RH_MAX_BLOCK_THREADS];
    const uint32_t group_count = vector == NULL ? 0 : cut_into_groups(vector, rows, groups);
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
        .frame_bytes = vector == NULL ? 0 : (size_t)group_count * vector->frame_bytes,
        .block_count = rh_volume(shape->grid),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .opened = PTHREAD_COND_INITIALIZER,
        .left = PTHREAD_COND_INITIALIZER,
    };
    memcpy(launch.block.block_size, shape->block, sizeof shape->block);
    memcpy(launch.block.grid_size, shape->grid, sizeof shape->grid);
    if (shape->multi_grid != NULL)
        launch.block.multi_grid = *shape->multi_grid;
    if (launch.block_count == 1)
        rh_blocks_run(&launch, 0, 1);
    else if (shape->cooperative)
        run_all_at_once(&launch);
    else
        run_on_workers(&launch);
    if (launch.watcher != NULL)
        launch.watcher->finish(launch.watcher);
    if (launch.printed)
        fflush(stdout);
    return launch.status == RH_OK ? RH_OK : rh_fail(launch.status, "%s", launch.message);
}
