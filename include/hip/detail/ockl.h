// The functions of AMD's device library that programs call by name, or declare for themselves.
#pragma once

#include <hip/detail/integers.h>
#include <hip/detail/warp.h>

// clang-format off
extern "C" {
#define __RH_PLACE(name, variable)                                                                \
    __RH_DEVICE size_t __ockl_get_##name(unsigned axis) {                                         \
        return axis == 0 ? variable.x : axis == 1 ? variable.y : variable.z;                      \
    }
__RH_PLACE(local_id, threadIdx) __RH_PLACE(group_id, blockIdx)
__RH_PLACE(local_size, blockDim) __RH_PLACE(num_groups, gridDim)
#undef __RH_PLACE
__RH_DEVICE size_t __ockl_get_global_id(unsigned axis) {
    return __ockl_get_group_id(axis) * __ockl_get_local_size(axis) + __ockl_get_local_id(axis);
}

__RH_DEVICE unsigned __ockl_lane_u32() { return __lane_id(); }
__RH_DEVICE unsigned __ockl_activelane_u32() { return __popcll(__activemask() & __lanemask_lt()); }
__RH_DEVICE bool __ockl_wfany_i32(int vote) { return __any(vote); }
__RH_DEVICE bool __ockl_wfall_i32(int vote) { return __all(vote); }

#define __RH_REDUCE(name, suffix, T)                                                              \
    __RH_DEVICE T __ockl_wfred_##name##_##suffix(T value) { return __reduce_##name##_sync(0, value); }
#define __RH_REDUCTIONS(...) __RH_REDUCE(add, __VA_ARGS__) __RH_REDUCE(min, __VA_ARGS__) __RH_REDUCE(max, __VA_ARGS__)
__RH_REDUCTIONS(i32, int) __RH_REDUCTIONS(f32, float)
#undef __RH_REDUCTIONS
#undef __RH_REDUCE
}
// clang-format on
