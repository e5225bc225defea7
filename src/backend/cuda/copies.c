// Copies and fills on a GPU, by the copy engines and by the runtime's own kernels.
#include "backend/cuda/cuda.h"

#include "backend/cuda/kernels.h"
#include "base/util.h"

// Enough blocks to fill any GPU many times over. Past that, each block loops.
#define MOST_BLOCKS ((size_t)1 << 20)
// The chains of a batch differ in size, and a block with nothing to do still takes its turn.
#define MOST_CHAIN_BLOCKS 4096

__asm__(".pushsection .rodata\n"
        "kernels_ptx: .incbin \"kernels.ptx\"\n"
        ".byte 0\n"
        ".popsection");
extern const char kernels_ptx[] __attribute__((visibility("hidden")));

rh_status rh_cuda_load_kernels(rh_gpu *gpu) {
    const struct {
        const char *name;
        CUfunction *function;
    } kernels[] = {
        {"rh_copy_chains_kernel", &gpu->copy_chains},
        {"rh_copy_linear_kernel", &gpu->copy_linear},
        {"rh_copy_box_kernel", &gpu->copy_box},
        {"rh_await_word_kernel", &gpu->await_word},
    };
    RH_TRY(rh_cuda_module_load(kernels_ptx, &gpu->module));
    rh_status status = RH_OK;
    for (size_t i = 0; i < RH_COUNT(kernels) && status == RH_OK; i++)
        status = RH_CUDA(cuModuleGetFunction, kernels[i].function, gpu->module, kernels[i].name);
    if (status != RH_OK)
        (void)rh_cuda.cuModuleUnload(gpu->module);
    return status;
}

static rh_status launch(const rh_queue *queue, CUfunction function, size_t blocks_x,
                        size_t blocks_y, void **arguments) {
    return RH_CUDA(cuLaunchKernel, function, (unsigned)rh_min(blocks_x, MOST_BLOCKS),
                   (unsigned)blocks_y, 1, RH_KERNEL_THREADS, 1, 1, 0, queue->stream, arguments,
                   NULL);
}

static rh_status launch_chains(const rh_queue *queue, const rh_copy_chains *chains) {
    const size_t parts = rh_min(rh_divide_up(chains->largest, RH_KERNEL_TILE_BYTES),
                                MOST_CHAIN_BLOCKS / chains->chain_count);
    return launch(queue, rh_gpus[queue->unit].copy_chains, chains->chain_count, parts,
                  (void *[]){(void *)chains});
}

// Launches those chains that are late, or those that are not.
static rh_status launch_some(const rh_queue *queue, const rh_copy_chains *chains, bool late) {
    rh_copy_chains some = *chains;
    some.chain_count = 0;
    for (uint32_t chain = 0; chain < chains->chain_count; chain++)
        if ((chains->late[chain / 64] >> chain % 64 & 1) == late)
            some.first[some.chain_count++] = chains->first[chain];
    return some.chain_count > 0 ? launch_chains(queue, &some) : RH_OK;
}

rh_status rh_cuda_kernel_chains(const rh_queue *queue, const rh_copy_chains *chains) {
    uint32_t late_count = 0;
    for (size_t i = 0; i < RH_COUNT(chains->late); i++)
        late_count += (uint32_t)__builtin_popcountll(chains->late[i]);
    if (late_count == 0 || late_count == chains->chain_count)
        return launch_chains(queue, chains);
    RH_TRY(launch_some(queue, chains, false));
    // Half the copies are on their way, so the caller cannot send them again.
    return launch_some(queue, chains, true) == RH_OK ? RH_OK : rh_fault_note(RH_DEVICE_FAULT);
}

static uint32_t widest_element(const rh_box *box) {
    const size_t bits = box->width | (uintptr_t)box->dst.base | box->dst.pitch | box->dst.slice |
                        (uintptr_t)box->src.base | box->src.pitch | box->src.slice;
    if (bits % 16 == 0)
        return 16;
    return bits % 4 == 0 ? 4 : 1;
}

rh_status rh_cuda_kernel_copy(const rh_queue *queue, const rh_box *box) {
    const rh_gpu *gpu = &rh_gpus[queue->unit];
    rh_box own = *box;
    if (rh_box_is_linear(box))
        return launch(queue, gpu->copy_linear, rh_divide_up(box->width, RH_KERNEL_TILE_BYTES), 1,
                      (void *[]){(void *)&own.dst.base, (void *)&own.src.base, &own.width});
    uint32_t element = widest_element(box);
    return launch(queue, gpu->copy_box,
                  rh_divide_up(rh_box_bytes(box) / element, RH_KERNEL_THREADS), 1,
                  (void *[]){&own, &element});
}

static CUcopySide driver_side(const rh_box *box, const rh_side *side) {
    const size_t pitch = box->height > 1 || box->depth > 1 ? side->pitch : box->width;
    return (CUcopySide){.memory_type = CU_MEMORYTYPE_UNIFIED,
                        .address = side->base,
                        .pitch = pitch,
                        .rows = box->depth > 1 ? side->slice / pitch : box->height};
}

static rh_status copy_row_by_row(const rh_queue *queue, const rh_box *box) {
    for (size_t offset = 0; offset < rh_box_bytes(box); offset += box->width) {
        const rh_box row = rh_box_part(box, offset, box->width);
        RH_TRY(RH_CUDA(cuMemcpyAsync, row.dst.base, row.src.base, row.width, queue->stream));
    }
    return RH_OK;
}

rh_status rh_cuda_copy(const rh_queue *queue, const rh_box *box) {
    if (rh_box_is_linear(box))
        return RH_CUDA(cuMemcpyAsync, box->dst.base, box->src.base, box->width, queue->stream);
    const CUcopy3D copy = {driver_side(box, &box->src), driver_side(box, &box->dst), box->width,
                           box->height, box->depth};
    const CUresult result = rh_cuda.cuMemcpy3DAsync_v2(&copy, queue->stream);
    // The driver caps pitches, and may refuse those that it did not choose itself.
    if (result == CUDA_ERROR_INVALID_VALUE)
        return copy_row_by_row(queue, box);
    return rh_cuda_status("cuMemcpy3DAsync_v2", result);
}

static rh_status fill_row(CUstream stream, char *dst, size_t count, rh_pattern pattern) {
    if (pattern.bytes == 1)
        return RH_CUDA(cuMemsetD8Async, dst, (unsigned char)pattern.value, count, stream);
    if (pattern.bytes == 2)
        return RH_CUDA(cuMemsetD16Async, dst, (unsigned short)pattern.value, count, stream);
    return RH_CUDA(cuMemsetD32Async, dst, pattern.value, count, stream);
}

static rh_status fill_rows(CUstream stream, char *dst, size_t pitch, size_t count, size_t rows,
                           rh_pattern pattern) {
    if (rows == 1)
        return fill_row(stream, dst, count, pattern);
    if (pattern.bytes == 1)
        return RH_CUDA(cuMemsetD2D8Async, dst, pitch, (unsigned char)pattern.value, count, rows,
                       stream);
    if (pattern.bytes == 2)
        return RH_CUDA(cuMemsetD2D16Async, dst, pitch, (unsigned short)pattern.value, count, rows,
                       stream);
    return RH_CUDA(cuMemsetD2D32Async, dst, pitch, pattern.value, count, rows, stream);
}

rh_status rh_cuda_fill(const rh_queue *queue, const rh_box *box, rh_pattern pattern) {
    for (size_t z = 0; z < box->depth; z++)
        RH_TRY(fill_rows(queue->stream, box->dst.base + z * box->dst.slice, box->dst.pitch,
                         box->width / pattern.bytes, box->height, pattern));
    return RH_OK;
}
