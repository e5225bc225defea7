// The memory behind virtual mappings. The driver maps only the whole of one of its handles, so
// memory whose first part is mapped is cut in two there. It exports only one, so export joins them.
#include "backend/cuda/cuda.h"

#include "base/util.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    CUmemHandle head, tail;
    size_t cut; // The head's size, or 0 with no handles. There is no tail when that is all.
} pieces;

struct rh_physical {
    size_t size; // This and the next are fixed.
    bool exportable;
    pthread_mutex_t lock; // Guards the rest.
    pieces pieces;
    unsigned mappings;
    bool has_bytes; // It has been mapped.
    bool shared;    // Another process may have the head.
};

CUmemAllocationProp rh_cuda_properties(int unit, bool exportable) {
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .handle_types =
                                     exportable ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : 0,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, rh_gpus[unit].device}};
}

static rh_status create_pieces(int unit, const rh_physical *physical, size_t cut, pieces *out) {
    const CUmemAllocationProp properties = rh_cuda_properties(unit, physical->exportable);
    RH_TRY(RH_CUDA_ON(unit, cuMemCreate, &out->head, cut, &properties, 0));
    const rh_status status = cut < physical->size ? RH_CUDA(cuMemCreate, &out->tail,
                                                            physical->size - cut, &properties, 0)
                                                  : RH_OK;
    if (status == RH_OK)
        out->cut = cut;
    else
        (void)rh_cuda.cuMemRelease(out->head);
    return status;
}

static void release_pieces(int unit, pieces *old, size_t size) {
    if (old->cut == 0)
        return;
    (void)RH_CUDA_ON(unit, cuMemRelease, old->head);
    if (old->cut < size)
        (void)RH_CUDA_ON(unit, cuMemRelease, old->tail);
    old->cut = 0;
}

// `size` ends the head or the tail.
static rh_status map_pieces(int unit, char *base, size_t size, const pieces *mapped) {
    if (size <= mapped->cut)
        return RH_CUDA_ON(unit, cuMemMap, base, size, 0, mapped->head, 0);
    RH_TRY(RH_CUDA_ON(unit, cuMemMap, base, mapped->cut, 0, mapped->head, 0));
    const rh_status status =
        RH_CUDA(cuMemMap, base + mapped->cut, size - mapped->cut, 0, mapped->tail, 0);
    if (status != RH_OK)
        (void)rh_cuda.cuMemUnmap(base, mapped->cut);
    return status;
}

// Copies the second half of a mapped range over the first.
static rh_status copy_half(int unit, char *base, size_t half) {
    CUstream stream;
    RH_TRY(rh_cuda_protect(unit, base, 2 * half, RH_ACCESS_READ_WRITE, RH_ACCESS_READ_WRITE));
    RH_TRY(RH_CUDA(cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, 0));
    rh_status status = RH_CUDA(cuMemcpyAsync, base, base + half, half, stream);
    if (status == RH_OK)
        status = RH_CUDA(cuStreamSynchronize, stream);
    (void)rh_cuda.cuStreamDestroy_v2(stream);
    return status;
}

static rh_status copy_pieces(int unit, const pieces *to, const pieces *from, size_t size) {
    void *reserved;
    RH_TRY(rh_cuda_reserve(unit, 2 * size, 0, NULL, &reserved));
    char *base = reserved;
    rh_status status = map_pieces(unit, base, size, to);
    if (status != RH_OK)
        goto unreserve;
    if ((status = map_pieces(unit, base + size, size, from)) != RH_OK)
        goto unmap;
    status = copy_half(unit, base, size);
    (void)rh_cuda.cuMemUnmap(base + size, size);
unmap:
    (void)rh_cuda.cuMemUnmap(base, size);
unreserve:
    rh_cuda_unreserve(unit, base, 2 * size);
    return status;
}

static rh_status cut_locked(int unit, rh_physical *physical, size_t cut) {
    pieces made = {0};
    if (physical->mappings > 0 || physical->shared)
        return rh_fail(RH_NOT_SUPPORTED,
                       "NVIDIA's driver needs the first %zu bytes as memory of their own, and "
                       "they cannot move while the handle is %s",
                       cut, physical->shared ? "shared" : "mapped with another size");
    if (!physical->has_bytes) // Then the GPU need not have room for it twice.
        release_pieces(unit, &physical->pieces, physical->size);
    RH_TRY(create_pieces(unit, physical, cut, &made));
    const rh_status status =
        physical->has_bytes ? copy_pieces(unit, &made, &physical->pieces, physical->size) : RH_OK;
    release_pieces(unit, status == RH_OK ? &physical->pieces : &made, physical->size);
    if (status == RH_OK)
        physical->pieces = made;
    return status;
}

static rh_status keep(int unit, rh_physical *model, rh_physical **out) {
    if ((*out = malloc(sizeof **out)) == NULL) {
        release_pieces(unit, &model->pieces, model->size);
        return rh_out_of_records();
    }
    **out = *model;
    pthread_mutex_init(&(*out)->lock, NULL);
    return RH_OK;
}

rh_status rh_cuda_physical_create(int unit, size_t size, bool exportable, rh_physical **out) {
    rh_physical model = {.size = size, .exportable = exportable};
    RH_TRY(create_pieces(unit, &model, size, &model.pieces));
    return keep(unit, &model, out);
}

void rh_cuda_physical_destroy(int unit, rh_physical *physical) {
    release_pieces(unit, &physical->pieces, physical->size);
    free(physical);
}

// The driver does not tell the size, and checks each mapping itself.
rh_status rh_cuda_physical_import(int unit, int descriptor, rh_physical **out, size_t *size) {
    rh_physical model = {.size = RH_MAX_BYTES, .pieces.cut = RH_MAX_BYTES, .shared = true};
    RH_TRY(RH_CUDA_ON(unit, cuMemImportFromShareableHandle, &model.pieces.head,
                      (void *)(intptr_t)descriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
    *size = model.size;
    return keep(unit, &model, out);
}

static rh_status export_locked(int unit, rh_physical *physical, int *out) {
    if (physical->pieces.cut != physical->size)
        RH_TRY(cut_locked(unit, physical, physical->size));
    RH_TRY(RH_CUDA_ON(unit, cuMemExportToShareableHandle, out, physical->pieces.head,
                      CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
    physical->shared = true;
    return RH_OK;
}

rh_status rh_cuda_physical_export(int unit, rh_physical *physical, int *out) {
    pthread_mutex_lock(&physical->lock);
    const rh_status status = export_locked(unit, physical, out);
    pthread_mutex_unlock(&physical->lock);
    return status;
}

static rh_status map_locked(int unit, void *base, size_t size, rh_physical *physical) {
    const size_t cut = physical->pieces.cut;
    const bool imported = physical->size == RH_MAX_BYTES;
    if (!imported && (cut == 0 || (size != cut && size != physical->size)))
        RH_TRY(cut_locked(unit, physical, size));
    RH_TRY(map_pieces(unit, base, size, &physical->pieces));
    physical->mappings++;
    physical->has_bytes = true;
    return RH_OK;
}

rh_status rh_cuda_map(int unit, void *base, size_t size, rh_physical *physical) {
    pthread_mutex_lock(&physical->lock);
    const rh_status status = map_locked(unit, base, size, physical);
    pthread_mutex_unlock(&physical->lock);
    return status;
}

rh_status rh_cuda_unmap(int unit, void *base, size_t size, rh_physical *physical) {
    RH_TRY(RH_CUDA_ON(unit, cuMemUnmap, base, size));
    pthread_mutex_lock(&physical->lock);
    physical->mappings--;
    pthread_mutex_unlock(&physical->lock);
    return RH_OK;
}
