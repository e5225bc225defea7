// The calls that name a device's variable by its symbol.
#include "core/modules.h"
#include "hip/convert.h"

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
