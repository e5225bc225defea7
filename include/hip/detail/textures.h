// Texture and surface access, which no device has. Kernels that use it fail to compile, unless they
// leave it out under __HIP_NO_IMAGE_SUPPORT, as they must for AMD's devices without it.
#pragma once

#ifdef __HIP_DEVICE_COMPILE__
#define __HIP_NO_IMAGE_SUPPORT 1
#define __RH_IMAGE_ACCESS __attribute__((unavailable("rosehip has no textures or surfaces")))
#else
#define __RH_IMAGE_ACCESS
#endif

#define __RH_IMAGE_CALL(name) \
    template <class T = float, class... Args> __device__ T name(Args...) __RH_IMAGE_ACCESS;
#define __RH_IMAGE_CALLS(shape)        \
    __RH_IMAGE_CALL(tex##shape)        \
    __RH_IMAGE_CALL(tex##shape##Lod)   \
    __RH_IMAGE_CALL(tex##shape##Grad)  \
    __RH_IMAGE_CALL(surf##shape##read) \
    __RH_IMAGE_CALL(surf##shape##write)

__RH_IMAGE_CALL(tex1Dfetch)
__RH_IMAGE_CALL(tex2Dgather)
__RH_IMAGE_CALLS(1D)
__RH_IMAGE_CALLS(2D)
__RH_IMAGE_CALLS(3D)
__RH_IMAGE_CALLS(1DLayered)
__RH_IMAGE_CALLS(2DLayered)
__RH_IMAGE_CALLS(Cubemap)
__RH_IMAGE_CALLS(CubemapLayered)

#undef __RH_IMAGE_CALLS
#undef __RH_IMAGE_CALL
#undef __RH_IMAGE_ACCESS
