// Creating, describing and freeing arrays.
#include "core/array.h"
#include "base/util.h"
#include "hip/convert.h"

#include <string.h>

#define BYTE_BITS 8

typedef struct {
    hipArray_Format format;
    hipChannelFormatKind kind;
    int bits;
} channel_type;

static const channel_type channel_types[] = {
    {HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 8},
    {HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 16},
    {HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 32},
    {HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 8},
    {HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 16},
    {HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 32},
    {HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16},
    {HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32},
};

static const channel_type *type_of(hipArray_Format format) {
    for (size_t i = 0; i < RH_COUNT(channel_types); i++)
        if (channel_types[i].format == format)
            return &channel_types[i];
    return NULL;
}

static hipChannelFormatDesc channels_of(const channel_type *type, unsigned count) {
    const int bits = type->bits;
    return (hipChannelFormatDesc){bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                                  count > 3 ? bits : 0, type->kind};
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
    return (hipChannelFormatDesc){x, y, z, w, kind};
}

static rh_status check_dimensions(const HIP_ARRAY3D_DESCRIPTOR *wanted) {
    RH_TRY(rh_hip_check_flags(wanted->Flags,
                              hipArrayLayered | hipArraySurfaceLoadStore | hipArrayTextureGather));
    const bool layered = wanted->Flags & hipArrayLayered;
    if (layered ? wanted->Depth == 0 : wanted->Depth > 0 && wanted->Height == 0)
        return rh_fail(RH_BAD_ARGUMENT,
                       "flags = 0x%x does not go with a height of %zu and a depth of %zu",
                       wanted->Flags, wanted->Height, wanted->Depth);
    if ((wanted->Flags & hipArrayTextureGather) && (wanted->Height == 0 || wanted->Depth > 0))
        return rh_fail(RH_BAD_ARGUMENT, "only a 2D array can be gathered from");
    return RH_OK;
}

static rh_status create(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *descriptor) {
    rh_device *device;
    rh_array *made;
    RH_TRY(rh_device_current(&device));
    RH_NEED(array);
    RH_NEED(descriptor);
    RH_TRY(check_dimensions(descriptor));
    const channel_type *type = type_of(descriptor->Format);
    const unsigned channels = descriptor->NumChannels;
    if (type == NULL)
        return rh_hip_bad_choice("Format", (int)descriptor->Format);
    if (channels != 1 && channels != 2 && channels != 4)
        return rh_fail(RH_BAD_ARGUMENT, "an element has 1, 2 or 4 channels, not %u", channels);
    const rh_array_shape shape = {
        .width = descriptor->Width,
        .height = descriptor->Height,
        .depth = descriptor->Depth,
        .element_bytes = channels * (size_t)type->bits / BYTE_BITS,
        .format = descriptor->Format,
        .channels = channels,
        .flags = descriptor->Flags,
    };
    RH_TRY(rh_array_create(device, &shape, &made));
    *array = (hipArray_t)made->handle;
    return RH_OK;
}

static rh_status create_from_channels(hipArray_t *array, const hipChannelFormatDesc *format,
                                      hipExtent extent, unsigned flags) {
    RH_NEED(format);
    const unsigned count = 1U + (format->y != 0) + (format->z != 0) + (format->w != 0);
    for (size_t i = 0; i < RH_COUNT(channel_types); i++) {
        const hipChannelFormatDesc known = channels_of(&channel_types[i], count);
        if (memcmp(&known, format, sizeof known) == 0)
            return create(array,
                          &(HIP_ARRAY3D_DESCRIPTOR){extent.width, extent.height, extent.depth,
                                                    channel_types[i].format, count, flags});
    }
    return rh_fail(RH_BAD_ARGUMENT, "no format of kind %d has channels of %d, %d, %d and %d bits",
                   (int)format->f, format->x, format->y, format->z, format->w);
}

hipError_t hipMallocArray(hipArray_t *array, const hipChannelFormatDesc *format, size_t width,
                          size_t height, unsigned flags) {
    return RH_HIP(create_from_channels(array, format, make_hipExtent(width, height, 0), flags));
}

hipError_t hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *format, hipExtent extent,
                            unsigned flags) {
    return RH_HIP(create_from_channels(array, format, extent, flags));
}

hipError_t hipArrayCreate(hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *descriptor) {
    RH_HIP_NEED(descriptor);
    const HIP_ARRAY3D_DESCRIPTOR flat = {.Width = descriptor->Width,
                                         .Height = descriptor->Height,
                                         .Format = descriptor->Format,
                                         .NumChannels = descriptor->NumChannels};
    return RH_HIP(create(array, &flat));
}

hipError_t hipArray3DCreate(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *descriptor) {
    return RH_HIP(create(array, descriptor));
}

static rh_status destroy(hipArray_t array) {
    RH_TRY(rh_hip_start());
    RH_NEED(array);
    return rh_hip_recode(rh_array_destroy(array), RH_BAD_HANDLE, RH_STREAM_DESTROYED);
}

hipError_t hipFreeArray(hipArray_t array) {
    return RH_HIP(destroy(array));
}

hipError_t hipArrayDestroy(hipArray_t array) {
    return RH_HIP(destroy(array));
}

static rh_status describe(hipArray_const_t array, HIP_ARRAY3D_DESCRIPTOR *descriptor) {
    rh_array *found;
    RH_TRY(rh_hip_start());
    RH_TRY(rh_array_find(array, &found));
    RH_NEED(descriptor);
    const rh_array_shape *shape = &found->shape;
    *descriptor = (HIP_ARRAY3D_DESCRIPTOR){shape->width,    shape->height,
                                           shape->depth,    (hipArray_Format)shape->format,
                                           shape->channels, shape->flags};
    return RH_OK;
}

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *descriptor, hipArray_t array) {
    return RH_HIP(describe(array, descriptor));
}

hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *descriptor, hipArray_t array) {
    HIP_ARRAY3D_DESCRIPTOR full;
    RH_HIP_TRY(describe(array, &full));
    RH_HIP_NEED(descriptor);
    *descriptor = (HIP_ARRAY_DESCRIPTOR){full.Width, full.Height, full.Format, full.NumChannels};
    return RH_HIP(RH_OK);
}

static rh_status give_info(hipChannelFormatDesc *format, hipExtent *extent, unsigned *flags,
                           hipArray_const_t array) {
    HIP_ARRAY3D_DESCRIPTOR full;
    RH_TRY(describe(array, &full));
    if (format != NULL)
        *format = channels_of(type_of(full.Format), full.NumChannels);
    if (extent != NULL)
        *extent = make_hipExtent(full.Width, full.Height, full.Depth);
    if (flags != NULL)
        *flags = full.Flags;
    return RH_OK;
}

hipError_t hipArrayGetInfo(hipChannelFormatDesc *format, hipExtent *extent, unsigned *flags,
                           hipArray_t array) {
    return RH_HIP(give_info(format, extent, flags, array));
}

hipError_t hipGetChannelDesc(hipChannelFormatDesc *format, hipArray_const_t array) {
    RH_HIP_NEED(format);
    return RH_HIP(give_info(format, NULL, NULL, array));
}
