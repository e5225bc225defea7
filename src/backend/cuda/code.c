// Images on a GPU, and their launches.
#include "backend/cuda/cuda.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

#define WARP_SIZE 32

struct rh_code {
    int unit;
    const rh_image *image;
    CUmodule module;
    CUfunction functions[];
};

rh_status rh_cuda_module_load(const char *ptx, CUmodule *out) {
    char errors[RH_MESSAGE_BYTES / 2] = "";
    int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {errors, (void *)(sizeof errors - 1)};
    const rh_status status =
        RH_CUDA(cuModuleLoadDataEx, out, ptx, RH_COUNT(options), options, values);
    if (status == RH_OK || errors[0] == '\0')
        return status;
    return rh_fail(status, "%s (%s)", rh_failure_text(), errors);
}

// HIP has no opting in to more than 48 KiB of shared memory, so every kernel does it here.
static rh_status load_function(rh_code *code, uint32_t kernel) {
    CUfunction *function = &code->functions[kernel];
    int static_bytes;
    RH_TRY(RH_CUDA(cuModuleGetFunction, function, code->module,
                   code->image->kernels[kernel].ptx_name));
    RH_TRY(
        RH_CUDA(cuFuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, *function));
    return RH_CUDA(cuFuncSetAttribute, *function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   rh_gpus[code->unit].shared_bytes_per_block - static_bytes);
}

rh_status rh_cuda_code_load(int unit, const rh_image *image, rh_code **out) {
    RH_TRY(rh_cuda_enter(unit));
    rh_code *code = malloc(sizeof *code + image->kernel_count * sizeof(CUfunction));
    if (code == NULL)
        return rh_out_of_records();
    *code = (rh_code){.unit = unit, .image = image};
    rh_status status = rh_cuda_module_load(image->ptx, &code->module);
    if (status != RH_OK)
        goto free_code;
    // The driver would otherwise load each function at its first launch, which may then wait.
    for (uint32_t kernel = 0; kernel < image->kernel_count; kernel++)
        if ((status = load_function(code, kernel)) != RH_OK)
            goto unload;
    if (strstr(image->ptx, "vprintf") != NULL)
        rh_gpus[unit].prints = true;
    *out = code;
    return RH_OK;
unload:
    (void)rh_cuda.cuModuleUnload(code->module);
free_code:
    free(code);
    return status;
}

void rh_cuda_code_unload(rh_code *code) {
    (void)RH_CUDA_ON(code->unit, cuModuleUnload, code->module);
    free(code);
}

rh_status rh_cuda_code_variable(rh_code *code, uint32_t variable, void **out) {
    size_t size;
    return RH_CUDA_ON(code->unit, cuModuleGetGlobal_v2, out, &size, code->module,
                      code->image->variables[variable].ptx_name);
}

rh_status rh_cuda_kernel_usage(rh_code *code, uint32_t kernel, rh_kernel_usage *out) {
    const struct {
        int attribute;
        int *value;
    } attributes[] = {
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &out->max_threads},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, &out->registers},
        {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &out->local_bytes},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &out->static_shared_bytes},
    };
    for (size_t i = 0; i < RH_COUNT(attributes); i++)
        RH_TRY(RH_CUDA_ON(code->unit, cuFuncGetAttribute, attributes[i].value,
                          attributes[i].attribute, code->functions[kernel]));
    out->static_shared_bytes += (int)rh_kernel_added_shared_bytes(&code->image->kernels[kernel]);
    return RH_OK;
}

rh_status rh_cuda_kernel_occupancy(rh_code *code, uint32_t kernel, int threads,
                                   size_t dynamic_shared_bytes, int *out) {
    return RH_CUDA_ON(code->unit, cuOccupancyMaxActiveBlocksPerMultiprocessor, out,
                      code->functions[kernel], threads,
                      dynamic_shared_bytes +
                          rh_kernel_added_shared_bytes(&code->image->kernels[kernel]));
}

static rh_status start(const rh_queue *queue, const rh_kernel_call *launch, void **arguments) {
    const rh_kernel_info *info = launch->info;
    CUfunction function = launch->code->functions[launch->kernel];
    const uint32_t *grid = launch->shape->grid;
    const uint32_t *block = launch->shape->block;
    const uint32_t shared =
        launch->shape->dynamic_shared_bytes + rh_kernel_added_shared_bytes(info);
    if (launch->shape->cooperative)
        return RH_CUDA(cuLaunchCooperativeKernel, function, grid[0], grid[1], grid[2], block[0],
                       block[1], block[2], shared, queue->stream, arguments);
    return RH_CUDA(cuLaunchKernel, function, grid[0], grid[1], grid[2], block[0], block[1],
                   block[2], shared, queue->stream, arguments, NULL);
}

static rh_status start_with_grid_param(const rh_queue *queue, const rh_kernel_call *launch,
                                       uint32_t param_count) {
    rh_grid_param param = {.cooperative = launch->shape->cooperative};
    if (launch->shape->multi_grid != NULL)
        param.grids = *launch->shape->multi_grid;
    void *arguments[RH_MAX_PARAM_BYTES + 1];
    for (uint32_t i = 0; i < param_count; i++)
        arguments[i] = launch->arguments[i];
    arguments[param_count] = &param;
    return start(queue, launch, arguments);
}

rh_status rh_cuda_launch(const rh_queue *queue, const rh_kernel_call *launch) {
    const rh_image *image = launch->code->image;
    const rh_kernel_info *info = launch->info;
    if (image->warp_size != WARP_SIZE && (info->flags & RH_KERNEL_USES_WARP))
        return rh_fail(
            RH_NO_BINARY,
            "%s was built for warps of %u lanes, and this GPU's have %d: rebuild it with "
            "--offload-arch=gfx1100, or run it with ROSEHIP_DEVICES=cpu",
            info->name, image->warp_size, WARP_SIZE);
    return info->flags & RH_KERNEL_USES_GRID
               ? start_with_grid_param(queue, launch, info->param_count)
               : start(queue, launch, (void **)launch->arguments);
}
