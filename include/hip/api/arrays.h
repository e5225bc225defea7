// Arrays: device memory with an element format and a shape, reached only through copies.
#pragma once

#include "copies.h"

#define hipArrayDefault 0x0
#define hipArrayLayered 0x1
#define hipArraySurfaceLoadStore 0x2
#define hipArrayCubemap 0x4
#define hipArrayTextureGather 0x8

typedef enum hipChannelFormatKind {
    hipChannelFormatKindSigned = 0,
    hipChannelFormatKindUnsigned = 1,
    hipChannelFormatKindFloat = 2,
    hipChannelFormatKindNone = 3
} hipChannelFormatKind;

typedef struct hipChannelFormatDesc {
    int x, y, z, w; // Bits in each channel.
    hipChannelFormatKind f;
} hipChannelFormatDesc;

typedef enum hipArray_Format {
    HIP_AD_FORMAT_UNSIGNED_INT8 = 0x01,
    HIP_AD_FORMAT_UNSIGNED_INT16 = 0x02,
    HIP_AD_FORMAT_UNSIGNED_INT32 = 0x03,
    HIP_AD_FORMAT_SIGNED_INT8 = 0x08,
    HIP_AD_FORMAT_SIGNED_INT16 = 0x09,
    HIP_AD_FORMAT_SIGNED_INT32 = 0x0A,
    HIP_AD_FORMAT_HALF = 0x10,
    HIP_AD_FORMAT_FLOAT = 0x20
} hipArray_Format;

typedef struct HIP_ARRAY_DESCRIPTOR {
    size_t Width, Height;
    hipArray_Format Format;
    unsigned NumChannels;
} HIP_ARRAY_DESCRIPTOR;

typedef struct HIP_ARRAY3D_DESCRIPTOR {
    size_t Width, Height, Depth;
    hipArray_Format Format;
    unsigned NumChannels, Flags;
} HIP_ARRAY3D_DESCRIPTOR;

ROSEHIP_BEGIN_CALLS

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind);

// Sizes count elements; a height or depth of 0 leaves that dimension out.
hipError_t hipMallocArray(hipArray_t *array, const hipChannelFormatDesc *format, size_t width,
                          size_t height ROSEHIP_DEFAULT(0),
                          unsigned flags ROSEHIP_DEFAULT(hipArrayDefault));
hipError_t hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *format, hipExtent extent,
                            unsigned flags);
hipError_t hipArrayCreate(hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *descriptor);
hipError_t hipArray3DCreate(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *descriptor);
hipError_t hipFreeArray(hipArray_t array);
hipError_t hipArrayDestroy(hipArray_t array);

hipError_t hipArrayGetInfo(hipChannelFormatDesc *format, hipExtent *extent, unsigned *flags,
                           hipArray_t array);
hipError_t hipGetChannelDesc(hipChannelFormatDesc *format, hipArray_const_t array);
hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *descriptor, hipArray_t array);
hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *descriptor, hipArray_t array);

// Here `x`, widths, offsets and sizes count bytes, and `y` and heights count rows.
ROSEHIP_STREAM_CALL(hipMemcpy2DToArray, hipArray_t dst, size_t x, size_t y, const void *src,
                    size_t pitch, size_t width, size_t height, hipMemcpyKind kind);
ROSEHIP_STREAM_CALL(hipMemcpy2DToArrayAsync, hipArray_t dst, size_t x, size_t y, const void *src,
                    size_t pitch, size_t width, size_t height, hipMemcpyKind kind,
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));
ROSEHIP_STREAM_CALL(hipMemcpy2DFromArray, void *dst, size_t pitch, hipArray_const_t src, size_t x,
                    size_t y, size_t width, size_t height, hipMemcpyKind kind);
ROSEHIP_STREAM_CALL(hipMemcpy2DFromArrayAsync, void *dst, size_t pitch, hipArray_const_t src,
                    size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind,
                    hipStream_t stream ROSEHIP_DEFAULT(NULL));
hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dstX, size_t dstY, hipArray_const_t src,
                                   size_t srcX, size_t srcY, size_t width, size_t height,
                                   hipMemcpyKind kind);
hipError_t hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t size,
                            hipMemcpyKind kind);
ROSEHIP_STREAM_CALL(hipMemcpyFromArray, void *dst, hipArray_const_t src, size_t x, size_t y,
                    size_t size, hipMemcpyKind kind);
hipError_t hipMemcpyHtoA(hipArray_t dst, size_t offset, const void *src, size_t size);
hipError_t hipMemcpyHtoAAsync(hipArray_t dst, size_t offset, const void *src, size_t size,
                              hipStream_t stream);
hipError_t hipMemcpyAtoH(void *dst, hipArray_t src, size_t offset, size_t size);
hipError_t hipMemcpyAtoHAsync(void *dst, hipArray_t src, size_t offset, size_t size,
                              hipStream_t stream);
hipError_t hipMemcpyDtoA(hipArray_t dst, size_t offset, hipDeviceptr_t src, size_t size);
hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t offset, size_t size);
hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dstOffset, hipArray_t src, size_t srcOffset,
                         size_t size);

ROSEHIP_END_CALLS
