// Runs the runtime's own GPU kernels on the host, with one thread a block.
#include "support/fake_cuda/own_kernels.h"

#include "backend/cuda/kernels.h"
#include "support/fake_cuda/regions.h"

#include <string.h>

_Thread_local rh_kernel_place rh_host_place;

typedef struct {
    char *dst;
    const char *src;
    size_t size;
} linear_params;

typedef struct {
    rh_box box;
    uint32_t element;
} box_params;

static bool may_copy(const fake_device *device, const rh_box *box) {
    const rh_side *dst = &box->dst, *src = &box->src;
    return fake_can_reach(device, FAKE_BY_KERNEL, dst->base, rh_box_extent(box, dst), true) &&
           fake_can_reach(device, FAKE_BY_KERNEL, src->base, rh_box_extent(box, src), false);
}

static bool may_copy_chains(const fake_device *device, const void *params) {
    const rh_copy_chains *chains = params;
    for (uint32_t chain = 0; chain < chains->chain_count; chain++) {
        for (unsigned i = chains->first[chain]; i != RH_BATCH_END; i = chains->next[i]) {
            const rh_box box = rh_box_linear(chains->dst[i], chains->src[i], chains->size[i]);
            if (!may_copy(device, &box))
                return false;
        }
    }
    return true;
}

static bool may_copy_linear(const fake_device *device, const void *params) {
    const linear_params *copy = params;
    const rh_box box = rh_box_linear(copy->dst, copy->src, copy->size);
    return may_copy(device, &box);
}

static bool may_copy_box(const fake_device *device, const void *params) {
    return may_copy(device, params);
}

static bool may_await(const fake_device *device, const void *params) {
    const rh_word *word = params;
    return fake_can_reach(device, FAKE_BY_KERNEL, word->address, word->bytes, false);
}

static void copy_chains(const void *params) {
    rh_copy_chains_kernel(*(const rh_copy_chains *)params);
}

static void copy_linear(const void *params) {
    const linear_params *copy = params;
    rh_copy_linear_kernel(copy->dst, copy->src, copy->size);
}

static void copy_box(const void *params) {
    const box_params *copy = params;
    rh_copy_box_kernel(copy->box, copy->element);
}

static void await_word(const void *params) {
    rh_await_word_kernel(*(const rh_word *)params);
}

static const rh_kernel_param chains_layout[] = {{0, sizeof(rh_copy_chains)}};
static const rh_kernel_param linear_layout[] = {{0, 8}, {8, 8}, {16, 8}};
static const rh_kernel_param box_layout[] = {{0, sizeof(rh_box)}, {sizeof(rh_box), 4}};
static const rh_kernel_param word_layout[] = {{0, sizeof(rh_word)}};

#define INFO(name, layout, type)      \
    {.ptx_name = #name,               \
     .params = (layout),              \
     .param_count = RH_COUNT(layout), \
     .param_bytes = sizeof(type)}

static const fake_own_kernel kernels[] = {
    {INFO(rh_copy_chains_kernel, chains_layout, rh_copy_chains), may_copy_chains, copy_chains},
    {INFO(rh_copy_linear_kernel, linear_layout, linear_params), may_copy_linear, copy_linear},
    {INFO(rh_copy_box_kernel, box_layout, box_params), may_copy_box, copy_box},
    {INFO(rh_await_word_kernel, word_layout, rh_word), may_await, await_word},
};

const fake_own_kernel *fake_own_kernel_find(const char *name) {
    for (size_t i = 0; i < RH_COUNT(kernels); i++)
        if (strcmp(kernels[i].info.ptx_name, name) == 0)
            return &kernels[i];
    return NULL;
}

// The last block runs first, so that a kernel which counts on their order gives wrong bytes.
void fake_own_kernel_run(const fake_own_kernel *kernel, const rh_launch_shape *shape,
                         const void *params) {
    for (uint32_t x = shape->grid[0]; x-- > 0;) {
        for (uint32_t y = shape->grid[1]; y-- > 0;) {
            rh_host_place = (rh_kernel_place){{x, y}, {shape->grid[0], shape->grid[1]}};
            kernel->run_block(params);
        }
    }
}
