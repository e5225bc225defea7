// Batches of copies, linear and 3D.
#include "base/util.h"
#include "hip/shaped.h"

static void blame(size_t *failed, size_t index) {
    if (failed != NULL)
        *failed = index;
}

static rh_status check_entry(hipMemcpySrcAccessOrder access, unsigned flags) {
    if (access < hipMemcpySrcAccessOrderStream || access > hipMemcpySrcAccessOrderAny)
        return rh_hip_bad_choice("srcAccessOrder", (int)access);
    return rh_hip_check_flags(flags, hipMemcpyFlagPreferOverlapWithCompute);
}

static rh_status copy_entry(const rh_box *box, hipMemcpySrcAccessOrder access, hipStream_t stream) {
    rh_stream *found;
    RH_TRY(rh_stream_find(stream, &found));
    // A pageable source is read during the call, and any other in stream order.
    const bool pageable = rh_memory_find(box->src.base).kind == RH_MEM_PAGEABLE;
    if (pageable && access == hipMemcpySrcAccessOrderStream)
        RH_TRY(rh_observed_stream_synchronize(found));
    RH_TRY(rh_observed_copy(found, box, RH_DIRECTION_ANY, RH_CALL_ASYNC));
    if (!pageable && access == hipMemcpySrcAccessOrderDuringApiCall)
        RH_TRY(rh_observed_stream_synchronize(found));
    return RH_OK;
}

static rh_status check_attributes(const hipMemcpyAttributes *attributes, const size_t *firstCopies,
                                  size_t attributeCount, size_t count) {
    if (attributeCount == 0)
        return RH_OK;
    RH_NEED(attributes);
    RH_NEED(firstCopies);
    for (size_t i = 0; i < attributeCount; i++) {
        if (firstCopies[i] >= count ||
            (i == 0 ? firstCopies[i] != 0 : firstCopies[i] <= firstCopies[i - 1]))
            return rh_fail(RH_BAD_ARGUMENT, "attribute %zu cannot start at copy %zu", i,
                           firstCopies[i]);
        RH_TRY(check_entry(attributes[i].srcAccessOrder, attributes[i].flags));
    }
    return RH_OK;
}

// Queued copies are merged into batches anyway, so a batch is just a series of them.
hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
                               hipMemcpyAttributes *attributes, size_t *firstCopies,
                               size_t attributeCount, size_t *failed, hipStream_t stream) {
    blame(failed, SIZE_MAX);
    RH_HIP_NEED(dsts);
    RH_HIP_NEED(srcs);
    RH_HIP_NEED(sizes);
    if (count == 0)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "count is 0"));
    RH_HIP_TRY(check_attributes(attributes, firstCopies, attributeCount, count));
    rh_status status = RH_OK;
    for (size_t i = 0, attribute = 0; i < count && status == RH_OK; i++) {
        attribute += attribute + 1 < attributeCount && firstCopies[attribute + 1] == i;
        const hipMemcpySrcAccessOrder access = attributeCount == 0
                                                   ? hipMemcpySrcAccessOrderStream
                                                   : attributes[attribute].srcAccessOrder;
        const rh_box box = rh_box_linear(dsts[i], srcs[i], sizes[i]);
        if ((status = copy_entry(&box, access, stream)) != RH_OK)
            blame(failed, i);
    }
    return RH_HIP(status);
}

// Its pitch still counts elements. A side of no known type has no address.
static rh_hip_side batched_side(const hipMemcpy3DOperand *operand) {
    const hipOffset3D *at = &operand->op.array.offset;
    if (operand->type == hipMemcpyOperandTypeArray)
        return (rh_hip_side){.array = operand->op.array.array, .at = {at->x, at->y, at->z}};
    if (operand->type == hipMemcpyOperandTypePointer)
        return (rh_hip_side){.ptr = operand->op.ptr.ptr,
                             .pitch = operand->op.ptr.rowLength,
                             .rows = operand->op.ptr.layerHeight};
    return (rh_hip_side){0};
}

static rh_status copy_batched(const hipMemcpy3DBatchOp *copy, hipStream_t stream) {
    rh_hip_side dst = batched_side(&copy->dst), src = batched_side(&copy->src);
    hipExtent extent = copy->extent;
    size_t element;
    rh_box box;
    RH_TRY(check_entry(copy->srcAccessOrder, copy->flags));
    RH_TRY(rh_hip_count_in_bytes(&dst, &src, &extent, &element));
    dst.pitch = rh_saturating_product(dst.pitch, element);
    src.pitch = rh_saturating_product(src.pitch, element);
    RH_TRY(rh_hip_box_between(&dst, &src, extent, &box));
    return copy_entry(&box, copy->srcAccessOrder, stream);
}

hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp *copies, size_t *failed,
                                 unsigned long long flags, hipStream_t stream) {
    blame(failed, SIZE_MAX);
    RH_HIP_NEED(copies);
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    rh_status status = count > 0 ? RH_OK : rh_fail(RH_BAD_ARGUMENT, "count is 0");
    for (size_t i = 0; i < count && status == RH_OK; i++)
        if ((status = copy_batched(&copies[i], stream)) != RH_OK)
            blame(failed, i);
    return RH_HIP(status);
}
