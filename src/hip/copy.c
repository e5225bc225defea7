// Copies of one run of bytes.
#include "core/modules.h"
#include "hip/shaped.h"

hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpy_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                               hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, kind, (rh_hip_order){stream, RH_CALL_PLAIN}));
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyHostToDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size,
                              hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyHostToDevice, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToHost, RH_HIP_PLAIN));
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size, hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToHost, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size,
                              hipStream_t stream) {
    return RH_HIP(rh_hip_copy(dst, src, size, hipMemcpyDeviceToDevice, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t size) {
    const rh_box box = rh_box_linear(dst, src, size);
    return RH_HIP(rh_hip_copy_peer(&box, dstDevice, srcDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t size,
                              hipStream_t stream) {
    const rh_box box = rh_box_linear(dst, src, size);
    return RH_HIP(rh_hip_copy_peer(&box, dstDevice, srcDevice, RH_HIP_ASYNC(stream)));
}

static rh_status check_batch_attributes(const hipMemcpyAttributes *attributes,
                                        const size_t *firstCopies, size_t attributeCount,
                                        size_t count) {
    if (attributeCount == 0)
        return RH_OK;
    RH_NEED(attributes);
    RH_NEED(firstCopies);
    for (size_t i = 0; i < attributeCount; i++) {
        if (firstCopies[i] >= count ||
            (i == 0 ? firstCopies[i] != 0 : firstCopies[i] <= firstCopies[i - 1]))
            return rh_fail(RH_BAD_ARGUMENT, "attribute %zu cannot start at copy %zu", i,
                           firstCopies[i]);
        RH_TRY(rh_hip_check_batch_entry(attributes[i].srcAccessOrder, attributes[i].flags));
    }
    return RH_OK;
}

// Queued copies are merged into batches anyway, so a batch is just a series of them.
hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
                               hipMemcpyAttributes *attributes, size_t *firstCopies,
                               size_t attributeCount, size_t *failed, hipStream_t stream) {
    rh_hip_blame(failed, SIZE_MAX);
    RH_HIP_NEED(dsts);
    RH_HIP_NEED(srcs);
    RH_HIP_NEED(sizes);
    if (count == 0)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "count is 0"));
    RH_HIP_TRY(check_batch_attributes(attributes, firstCopies, attributeCount, count));
    rh_status status = RH_OK;
    for (size_t i = 0, attribute = 0; i < count && status == RH_OK; i++) {
        attribute += attribute + 1 < attributeCount && firstCopies[attribute + 1] == i;
        const hipMemcpySrcAccessOrder access = attributeCount == 0
                                                   ? hipMemcpySrcAccessOrderStream
                                                   : attributes[attribute].srcAccessOrder;
        const rh_box box = rh_box_linear(dsts[i], srcs[i], sizes[i]);
        if ((status = rh_hip_copy_in_batch(&box, access, stream)) != RH_OK)
            rh_hip_blame(failed, i);
    }
    return RH_HIP(status);
}

static rh_status find_symbol(const void *symbol, void **address, size_t *size) {
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    return rh_variable_find(device, symbol, address, size);
}

hipError_t hipGetSymbolAddress(void **ptr, const void *symbol) {
    size_t size;
    RH_HIP_NEED(ptr);
    return RH_HIP(find_symbol(symbol, ptr, &size));
}

hipError_t hipGetSymbolSize(size_t *size, const void *symbol) {
    void *address;
    RH_HIP_NEED(size);
    return RH_HIP(find_symbol(symbol, &address, size));
}

// `across` is the kind of a copy that has host memory on its other side.
static rh_status locate_in_symbol(const void *symbol, size_t size, size_t offset,
                                  hipMemcpyKind kind, hipMemcpyKind across, void **address) {
    size_t whole;
    if (kind != across && kind != hipMemcpyDeviceToDevice && kind != hipMemcpyDeviceToDeviceNoCU &&
        kind != hipMemcpyDefault)
        return rh_fail(RH_BAD_DIRECTION, "kind = %d does not have the symbol on a device",
                       (int)kind);
    RH_TRY(find_symbol(symbol, address, &whole));
    if (offset > whole || size > whole - offset)
        return rh_fail(RH_BAD_ARGUMENT, "%zu bytes at offset %zu run past the symbol's %zu", size,
                       offset, whole);
    *address = (char *)*address + offset;
    return RH_OK;
}

static rh_status to_symbol(const void *symbol, const void *src, size_t size, size_t offset,
                           hipMemcpyKind kind, rh_hip_order order) {
    void *dst = NULL;
    RH_TRY(locate_in_symbol(symbol, size, offset, kind, hipMemcpyHostToDevice, &dst));
    return rh_hip_copy(dst, src, size, kind, order);
}

static rh_status from_symbol(void *dst, const void *symbol, size_t size, size_t offset,
                             hipMemcpyKind kind, rh_hip_order order) {
    void *src = NULL;
    RH_TRY(locate_in_symbol(symbol, size, offset, kind, hipMemcpyDeviceToHost, &src));
    return rh_hip_copy(dst, src, size, kind, order);
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t size, size_t offset,
                             hipMemcpyKind kind) {
    return RH_HIP(to_symbol(symbol, src, size, offset, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpyToSymbol_spt(const void *symbol, const void *src, size_t size, size_t offset,
                                 hipMemcpyKind kind) {
    return RH_HIP(to_symbol(symbol, src, size, offset, kind, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src, size_t size, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream) {
    return RH_HIP(to_symbol(symbol, src, size, offset, kind, RH_HIP_ASYNC(stream)));
}

hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t size, size_t offset,
                               hipMemcpyKind kind) {
    return RH_HIP(from_symbol(dst, symbol, size, offset, kind, RH_HIP_PLAIN));
}

hipError_t hipMemcpyFromSymbol_spt(void *dst, const void *symbol, size_t size, size_t offset,
                                   hipMemcpyKind kind) {
    return RH_HIP(from_symbol(dst, symbol, size, offset, kind, RH_HIP_PLAIN_SPT));
}

hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size, size_t offset,
                                    hipMemcpyKind kind, hipStream_t stream) {
    return RH_HIP(from_symbol(dst, symbol, size, offset, kind, RH_HIP_ASYNC(stream)));
}
