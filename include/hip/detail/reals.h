// Floating-point intrinsics: chosen roundings, conversions and bit casts.
#pragma once

#include <hip/detail/maths.h>
#include <hip/detail/rounding.h>

// clang-format off
// AMD's is the full function, so programs pass it negative bases.
static __RH_DEVICE float __powf(float x, float y) { return powf(x, y); }
__RH_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
__RH_DEVICE float __frsqrt_rn(float x) { return static_cast<float>(1 / sqrt(static_cast<double>(x))); }

// These never fuse with a neighbour, which is why programs use them.
#define __RH_UNFUSED(name, Real, op)                                                              \
    __RH_DEVICE Real name(Real x, Real y) {                                                       \
        _Pragma("clang fp contract(off) reassociate(off)") return x op y;                         \
    }
#define __RH_NEAREST(Real, letter, f)                                                             \
    __RH_UNFUSED(__##letter##add_rn, Real, +)                                                     \
    __RH_UNFUSED(__##letter##sub_rn, Real, -)                                                     \
    __RH_UNFUSED(__##letter##mul_rn, Real, *)                                                     \
    __RH_DEVICE Real __##letter##div_rn(Real x, Real y) { return __rh_nearest_divide##f(x, y); }  \
    __RH_DEVICE Real __##letter##rcp_rn(Real x) { return __##letter##div_rn(1, x); }              \
    __RH_DEVICE Real __##letter##sqrt_rn(Real x) { return __rh_nearest_sqrt##f(x); }              \
    __RH_DEVICE Real __fma##f##_rn(Real x, Real y, Real z) { return fma##f(x, y, z); }
// `zero` is the one that, added in this direction, changes nothing, not even a zero's sign.
#define __RH_DIRECTED(Real, letter, f, mode, direction, zero)                                     \
    __RH_DEVICE Real __fma##f##_##mode(Real x, Real y, Real z) {                                  \
        return __rh_directed_fma##f(x, y, z, direction);                                          \
    }                                                                                             \
    __RH_DEVICE Real __##letter##add_##mode(Real x, Real y) { return __fma##f##_##mode(x, 1, y); }    \
    __RH_DEVICE Real __##letter##sub_##mode(Real x, Real y) { return __fma##f##_##mode(x, 1, -y); }   \
    __RH_DEVICE Real __##letter##mul_##mode(Real x, Real y) { return __fma##f##_##mode(x, y, zero); } \
    __RH_DEVICE Real __##letter##div_##mode(Real x, Real y) {                                     \
        return __rh_directed_divide##f(x, y, direction);                                          \
    }                                                                                             \
    __RH_DEVICE Real __##letter##rcp_##mode(Real x) { return __##letter##div_##mode(1, x); }      \
    __RH_DEVICE Real __##letter##sqrt_##mode(Real x) { return __rh_directed_sqrt##f(x, direction); }
#define __RH_ARITHMETIC(Real, letter, f)                                                          \
    __RH_NEAREST(Real, letter, f)                                                                 \
    __RH_DIRECTED(Real, letter, f, rd, __RH_DOWNWARD, 0.0F)                                       \
    __RH_DIRECTED(Real, letter, f, ru, __RH_UPWARD, -0.0F)                                        \
    __RH_DIRECTED(Real, letter, f, rz, __RH_TOWARD_ZERO, -0.0F)

__RH_ARITHMETIC(float, f, f)
__RH_ARITHMETIC(double, d, )

// Templates only so that the compiler skips the bodies that a program does not use.
#define __RH_CONVERSIONS(mode, Real, Integer, name)                                               \
    template <typename Result = Integer> __RH_DEVICE Result __##Real##2##name##_##mode(Real x) {  \
        return __rh::to_integer<Result, __rh::rounding::mode>(x);                                 \
    }                                                                                             \
    template <typename Result = Real> __RH_DEVICE Result __##name##2##Real##_##mode(Integer x) {  \
        return __rh::from_integer<Result, __rh::rounding::mode>(x);                               \
    }
#define __RH_ALL_CONVERSIONS(Real)                                                                \
    __RH_EACH_ROUNDING(__RH_CONVERSIONS, Real, int, int)                                          \
    __RH_EACH_ROUNDING(__RH_CONVERSIONS, Real, unsigned, uint)                                    \
    __RH_EACH_ROUNDING(__RH_CONVERSIONS, Real, long long, ll)                                     \
    __RH_EACH_ROUNDING(__RH_CONVERSIONS, Real, unsigned long long, ull)
#define __RH_NARROW(mode, Narrow)                                                                 \
    __RH_DEVICE Narrow __double2##Narrow##_##mode(double x) {                                     \
        return __rh::narrow<Narrow, __rh::rounding::mode>(x);                                     \
    }

__RH_ALL_CONVERSIONS(float)
__RH_ALL_CONVERSIONS(double)
__RH_EACH_ROUNDING(__RH_NARROW, float)

__RH_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__RH_DEVICE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__RH_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__RH_DEVICE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__RH_DEVICE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__RH_DEVICE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__RH_DEVICE int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
__RH_DEVICE int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
__RH_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double(high * 0x100000000LL + static_cast<unsigned>(low));
}
// clang-format on

#undef __RH_UNFUSED
#undef __RH_NEAREST
#undef __RH_DIRECTED
#undef __RH_ARITHMETIC
#undef __RH_CONVERSIONS
#undef __RH_ALL_CONVERSIONS
#undef __RH_NARROW
