// The runner shares a set-up only between launches that are alike.
#include "kernel/runner.h"
#include "support/test.h"

static struct {
    unsigned kernel, blocks;
    rh_block block;
} seen;

static void note(unsigned kernel, const rh_block *block, const void *params) {
    if (block->block_index[0] == 0) {
        seen.kernel = kernel + *(const unsigned *)params;
        seen.block = *block;
    }
    __atomic_fetch_add(&seen.blocks, 1, __ATOMIC_RELAXED);
}

static void first(rh_block *block, const void *params) {
    note(1, block, params);
}

static void second(rh_block *block, const void *params) {
    note(2, block, params);
}

static const rh_kernel_info infos[] = {{.name = "a", .param_bytes = sizeof(unsigned)},
                                       {.name = "b", .param_bytes = sizeof(unsigned)}};
static const rh_thread_kernel orders[2][2] = {{{.run = first}, {.run = second}},
                                              {{.run = second}, {.run = first}}};

RH_TEST(a_launch_sees_whatever_has_changed_since_the_one_before) {
    static rh_runner runner;
    rh_runner_init(&runner);
    rh_multi_grid grids = {0};
    const struct {
        uint32_t kernel;
        rh_launch_shape shape;
    } rows[] = {
        {0, {.grid = {1, 1, 1}, .block = {1, 1, 1}}},
        {0, {.grid = {1, 1, 1}, .block = {1, 1, 1}}},
        {1, {.grid = {1, 1, 1}, .block = {1, 1, 1}}},
        {1, {.grid = {3, 1, 1}, .block = {1, 1, 1}}},
        {1, {.grid = {3, 1, 1}, .block = {1, 1, 1}, .dynamic_shared_bytes = 64}},
        {1, {.grid = {3, 1, 1}, .block = {1, 1, 1}, .dynamic_shared_bytes = 64, .cooperative = 1}},
        {0, {.grid = {1, 1, 1}, .block = {1, 1, 1}, .multi_grid = &grids}},
        {0, {.grid = {1, 1, 1}, .block = {1, 1, 1}, .multi_grid = &grids}},
        {0, {.grid = {1, 1, 1}, .block = {1, 1, 1}}},
    };
    // The second module is likely to get the address of the first.
    for (unsigned order = 0; order < 2; order++) {
        const rh_cpu_code code = {.threads = orders[order]};
        const rh_image image = {.warp_size = 32, .kernels = infos, .kernel_count = 2, .cpu = &code};
        rh_cpu_module *module;
        RH_REQUIRE(rh_cpu_module_create(&image, NULL, &module) == RH_OK, "%s", rh_failure_text());
        for (unsigned i = 0; i < RH_COUNT(rows); i++) {
            const rh_launch_shape *shape = &rows[i].shape;
            const unsigned param = 10 * i;
            test_context("module %u, row %u", order, i);
            grids.grid_count = i;
            seen.blocks = 0;
            RH_REQUIRE(rh_runner_run(&runner, module, rows[i].kernel, shape, &param) == RH_OK, "%s",
                       rh_failure_text());
            RH_EXPECT(seen.kernel == param + 1 + (rows[i].kernel ^ order), "%u", seen.kernel);
            RH_EXPECT(seen.blocks == shape->grid[0], "%u blocks", seen.blocks);
            RH_EXPECT(seen.block.dynamic_shared_bytes == shape->dynamic_shared_bytes &&
                          seen.block.cooperative == shape->cooperative &&
                          seen.block.multi_grid.grid_count == (shape->multi_grid != NULL ? i : 0),
                      "the block is stale");
        }
        rh_cpu_module_destroy(module);
    }
}
