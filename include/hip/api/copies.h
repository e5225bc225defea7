// Copying and filling memory. A plain call uses the null stream; an Async call names its own.
#pragma once

#include "handles.h"
#include "shapes.h"

// The pointers decide where the bytes go, so hipMemcpyDefault is always right.
typedef enum hipMemcpyKind {
    hipMemcpyHostToHost = 0,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipMemcpyDefault = 4,
    hipMemcpyDeviceToDeviceNoCU = 1024
} hipMemcpyKind;

// Each side is an array or a pitched pointer, never both.
typedef struct hipMemcpy3DParms {
    hipArray_t srcArray;
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    hipArray_t dstArray;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    hipExtent extent;
    hipMemcpyKind kind;
} hipMemcpy3DParms;

typedef struct hipMemcpy3DPeerParms {
    hipArray_t srcArray;
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    int srcDevice;
    hipArray_t dstArray;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    int dstDevice;
    hipExtent extent;
} hipMemcpy3DPeerParms;

// In the driver-style records, a side's memory type says which of its three addresses counts.
typedef struct hip_Memcpy2D {
    size_t srcXInBytes, srcY;
    hipMemoryType srcMemoryType;
    const void *srcHost;
    hipDeviceptr_t srcDevice;
    hipArray_t srcArray;
    size_t srcPitch;

    size_t dstXInBytes, dstY;
    hipMemoryType dstMemoryType;
    void *dstHost;
    hipDeviceptr_t dstDevice;
    hipArray_t dstArray;
    size_t dstPitch;

    size_t WidthInBytes, Height;
} hip_Memcpy2D;

typedef struct HIP_MEMCPY3D {
    size_t srcXInBytes, srcY, srcZ, srcLOD;
    hipMemoryType srcMemoryType;
    const void *srcHost;
    hipDeviceptr_t srcDevice;
    hipArray_t srcArray;
    size_t srcPitch, srcHeight;

    size_t dstXInBytes, dstY, dstZ, dstLOD;
    hipMemoryType dstMemoryType;
    void *dstHost;
    hipDeviceptr_t dstDevice;
    hipArray_t dstArray;
    size_t dstPitch, dstHeight;

    size_t WidthInBytes, Height, Depth;
} HIP_MEMCPY3D;

typedef enum hipMemcpyFlags {
    hipMemcpyFlagDefault = 0,
    hipMemcpyFlagPreferOverlapWithCompute = 1
} hipMemcpyFlags;

typedef enum hipMemcpySrcAccessOrder {
    hipMemcpySrcAccessOrderInvalid = 0,
    hipMemcpySrcAccessOrderStream = 1,
    hipMemcpySrcAccessOrderDuringApiCall = 2,
    hipMemcpySrcAccessOrderAny = 3,
    hipMemcpySrcAccessOrderMax = 0x7FFFFFFF
} hipMemcpySrcAccessOrder;

typedef struct hipMemcpyAttributes {
    hipMemcpySrcAccessOrder srcAccessOrder;
    hipMemLocation srcLocHint, dstLocHint;
    unsigned flags;
} hipMemcpyAttributes;

typedef enum hipMemcpy3DOperandType {
    hipMemcpyOperandTypePointer = 1,
    hipMemcpyOperandTypeArray = 2,
    hipMemcpyOperandTypeMax = 0x7FFFFFFF
} hipMemcpy3DOperandType;

typedef struct hipOffset3D {
    size_t x, y, z;
} hipOffset3D;

typedef struct hipMemcpy3DOperand {
    hipMemcpy3DOperandType type;
    union {
        struct {
            void *ptr;
            size_t rowLength, layerHeight; // In elements; 0 means tightly packed.
            hipMemLocation locHint;
        } ptr;
        struct {
            hipArray_t array;
            hipOffset3D offset;
        } array;
    } op;
} hipMemcpy3DOperand;

typedef struct hipMemcpy3DBatchOp {
    hipMemcpy3DOperand src, dst;
    hipExtent extent;
    hipMemcpySrcAccessOrder srcAccessOrder;
    unsigned flags;
} hipMemcpy3DBatchOp;

ROSEHIP_BEGIN_CALLS

// A pageable source may change once the call returns, and a pageable destination is then complete.
ROSEHIP_STREAM_CALL(hipMemcpy, void *dst, const void *src, size_t size, hipMemcpyKind kind);
ROSEHIP_STREAM_CALL(hipMemcpyAsync, void *dst, const void *src, size_t size, hipMemcpyKind kind,
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                               hipStream_t stream);
hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size);
hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size, hipStream_t stream);
hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size,
                              hipStream_t stream);
hipError_t hipMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t size);
hipError_t hipMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t size,
                              hipStream_t stream ROSEHIP_DEFAULT(NULL));
// Entry i of `attributes` covers the copies from `firstCopies[i]` on.
hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count,
                               hipMemcpyAttributes *attributes, size_t *firstCopies,
                               size_t attributeCount, size_t *failed,
                               hipStream_t stream ROSEHIP_DEFAULT(NULL));

// A symbol is the host's address of a __device__, __constant__ or __managed__ variable.
hipError_t hipGetSymbolAddress(void **ptr, const void *symbol);
hipError_t hipGetSymbolSize(size_t *size, const void *symbol);
ROSEHIP_STREAM_CALL(hipMemcpyToSymbol, const void *symbol, const void *src, size_t size,
                    size_t offset ROSEHIP_DEFAULT(0),
                    hipMemcpyKind kind ROSEHIP_DEFAULT(hipMemcpyHostToDevice));
ROSEHIP_STREAM_CALL(hipMemcpyToSymbolAsync, const void *symbol, const void *src, size_t size,
                    size_t offset, hipMemcpyKind kind, hipStream_t stream ROSEHIP_DEFAULT(NULL));
ROSEHIP_STREAM_CALL(hipMemcpyFromSymbol, void *dst, const void *symbol, size_t size,
                    size_t offset ROSEHIP_DEFAULT(0),
                    hipMemcpyKind kind ROSEHIP_DEFAULT(hipMemcpyDeviceToHost));
ROSEHIP_STREAM_CALL(hipMemcpyFromSymbolAsync, void *dst, const void *symbol, size_t size,
                    size_t offset, hipMemcpyKind kind, hipStream_t stream ROSEHIP_DEFAULT(NULL));

ROSEHIP_STREAM_CALL(hipMemcpy2D, void *dst, size_t dstPitch, const void *src, size_t srcPitch,
                    size_t width, size_t height, hipMemcpyKind kind);
ROSEHIP_STREAM_CALL(hipMemcpy2DAsync, void *dst, size_t dstPitch, const void *src, size_t srcPitch,
                    size_t width, size_t height, hipMemcpyKind kind,
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemcpyParam2D(const hip_Memcpy2D *copy);
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *copy,
                                 hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *copy);
ROSEHIP_STREAM_CALL(hipMemcpy3D, const hipMemcpy3DParms *copy);
ROSEHIP_STREAM_CALL(hipMemcpy3DAsync, const hipMemcpy3DParms *copy,
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy);
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream);
hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *copy);
hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy,
                                hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp *copies, size_t *failed,
                                 unsigned long long flags,
                                 hipStream_t stream ROSEHIP_DEFAULT(NULL));

// These store the low byte of `value`.
ROSEHIP_STREAM_CALL(hipMemset, void *dst, int value, size_t size);
ROSEHIP_STREAM_CALL(hipMemsetAsync, void *dst, int value, size_t size,
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));
ROSEHIP_STREAM_CALL(hipMemset2D, void *dst, size_t pitch, int value, size_t width, size_t height);
ROSEHIP_STREAM_CALL(hipMemset2DAsync, void *dst, size_t pitch, int value, size_t width,
                    size_t height, hipStream_t stream ROSEHIP_DEFAULT(NULL));
ROSEHIP_STREAM_CALL(hipMemset3D, hipPitchedPtr dst, int value, hipExtent extent);
ROSEHIP_STREAM_CALL(hipMemset3DAsync, hipPitchedPtr dst, int value, hipExtent extent,
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));

// These store elements of 8, 16 or 32 bits, and `count` and `width` count elements.
hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count);
hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count,
                            hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width,
                         size_t height);
hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width,
                              size_t height, hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count);
hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
                             hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width,
                          size_t height);
hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width,
                               size_t height, hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count);
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count,
                             hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned value, size_t width,
                          size_t height);
hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch, unsigned value, size_t width,
                               size_t height, hipStream_t stream ROSEHIP_DEFAULT(NULL));

ROSEHIP_END_CALLS
