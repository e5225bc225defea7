// Textures, surfaces and mipmapped arrays. Declared so that programs build; not supported.
#pragma once

#include <hip/surface_types.h>
#include <hip/texture_types.h>

ROSEHIP_BEGIN_CALLS

hipError_t hipCreateTextureObject(hipTextureObject_t *texture, const hipResourceDesc *resource,
                                  const hipTextureDesc *sampling, const hipResourceViewDesc *view);
hipError_t hipDestroyTextureObject(hipTextureObject_t texture);
hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc *resource, hipTextureObject_t texture);
hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc *view,
                                               hipTextureObject_t texture);
hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc *sampling, hipTextureObject_t texture);
hipError_t hipTexObjectCreate(hipTextureObject_t *texture, const HIP_RESOURCE_DESC *resource,
                              const HIP_TEXTURE_DESC *sampling, const HIP_RESOURCE_VIEW_DESC *view);
hipError_t hipTexObjectDestroy(hipTextureObject_t texture);
hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC *resource, hipTextureObject_t texture);
hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC *view,
                                           hipTextureObject_t texture);
hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC *sampling, hipTextureObject_t texture);
hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t *width, const hipChannelFormatDesc *format,
                                               int device);

hipError_t hipCreateSurfaceObject(hipSurfaceObject_t *surface, const hipResourceDesc *resource);
hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface);

hipError_t hipMallocMipmappedArray(hipMipmappedArray_t *mipmap, const hipChannelFormatDesc *format,
                                   hipExtent extent, unsigned levels,
                                   unsigned flags ROSEHIP_DEFAULT(0));
hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap);
hipError_t hipGetMipmappedArrayLevel(hipArray_t *array, hipMipmappedArray_const_t mipmap,
                                     unsigned level);
hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t *mipmap, HIP_ARRAY3D_DESCRIPTOR *descriptor,
                                   unsigned levels);
hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap);
hipError_t hipMipmappedArrayGetLevel(hipArray_t *array, hipMipmappedArray_t mipmap, unsigned level);

hipError_t hipGetTextureReference(const textureReference **texture, const void *symbol);
hipError_t hipModuleGetTexRef(textureReference **texture, hipModule_t module, const char *name);
hipError_t hipBindTexture(size_t *offset, const textureReference *texture, const void *ptr,
                          const hipChannelFormatDesc *format,
                          size_t size ROSEHIP_DEFAULT(UINT32_MAX));
hipError_t hipBindTexture2D(size_t *offset, const textureReference *texture, const void *ptr,
                            const hipChannelFormatDesc *format, size_t width, size_t height,
                            size_t pitch);
hipError_t hipBindTextureToArray(const textureReference *texture, hipArray_const_t array,
                                 const hipChannelFormatDesc *format);
hipError_t hipBindTextureToMipmappedArray(const textureReference *texture,
                                          hipMipmappedArray_const_t mipmap,
                                          const hipChannelFormatDesc *format);
hipError_t hipUnbindTexture(const textureReference *texture);
hipError_t hipGetTextureAlignmentOffset(size_t *offset, const textureReference *texture);

hipError_t hipTexRefGetAddress(hipDeviceptr_t *ptr, const textureReference *texture);
hipError_t hipTexRefSetAddress(size_t *offset, textureReference *texture, hipDeviceptr_t ptr,
                               size_t size);
hipError_t hipTexRefSetAddress2D(textureReference *texture, const HIP_ARRAY_DESCRIPTOR *descriptor,
                                 hipDeviceptr_t ptr, size_t pitch);
hipError_t hipTexRefGetAddressMode(hipTextureAddressMode *mode, const textureReference *texture,
                                   int dimension);
hipError_t hipTexRefSetAddressMode(textureReference *texture, int dimension,
                                   hipTextureAddressMode mode);
hipError_t hipTexRefGetArray(hipArray_t *array, const textureReference *texture);
hipError_t hipTexRefSetArray(textureReference *texture, hipArray_const_t array, unsigned flags);
hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t *mipmap, const textureReference *texture);
hipError_t hipTexRefSetMipmappedArray(textureReference *texture, hipMipmappedArray_t mipmap,
                                      unsigned flags);
hipError_t hipTexRefGetBorderColor(float *color, const textureReference *texture);
hipError_t hipTexRefSetBorderColor(textureReference *texture, float *color);
hipError_t hipTexRefGetFormat(hipArray_Format *format, int *channels,
                              const textureReference *texture);
hipError_t hipTexRefSetFormat(textureReference *texture, hipArray_Format format, int channels);
hipError_t hipTexRefGetMaxAnisotropy(int *ratio, const textureReference *texture);
hipError_t hipTexRefSetMaxAnisotropy(textureReference *texture, unsigned ratio);
hipError_t hipTexRefGetMipmapLevelClamp(float *lowest, float *highest,
                                        const textureReference *texture);
hipError_t hipTexRefSetMipmapLevelClamp(textureReference *texture, float lowest, float highest);
hipError_t hipTexRefGetFilterMode(hipTextureFilterMode *mode, const textureReference *texture);
hipError_t hipTexRefSetFilterMode(textureReference *texture, hipTextureFilterMode mode);
hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode *mode,
                                        const textureReference *texture);
hipError_t hipTexRefSetMipmapFilterMode(textureReference *texture, hipTextureFilterMode mode);
hipError_t hipTexRefGetMipmapLevelBias(float *bias, const textureReference *texture);
hipError_t hipTexRefSetMipmapLevelBias(textureReference *texture, float bias);
hipError_t hipTexRefGetFlags(unsigned *flags, const textureReference *texture);
hipError_t hipTexRefSetFlags(textureReference *texture, unsigned flags);

ROSEHIP_END_CALLS
