// The functions that __half and __hip_bfloat16 both have. Each type's header includes this file,
// which has no guard, with these defined:
//   __RH_ONE, __RH_TWO   the type, and a pair of it
//   __RH_NAME            its name within function names: half, or bfloat16
// and with an overload of __rh::multiply_add for the type.

// clang-format off
#define __RH_PASTE_NOW(a, b, c, d, e) a##b##c##d##e
#define __RH_PASTE(a, b, c, d, e) __RH_PASTE_NOW(a, b, c, d, e)
#define __RH_NAMED(before, after) __RH_PASTE(before, __RH_NAME, after, , )
#define __RH_FUNCTION __RH_REPLACEABLE __RH_ANYWHERE
#define __RH_F(value) static_cast<float>(value)

// Conversions of one value.
__RH_FUNCTION float __RH_NAMED(__, 2float)(__RH_ONE a) { return __RH_F(a); }
__RH_FUNCTION __RH_ONE __RH_NAMED(__float2, )(float a) { return __RH_ONE(a); }
__RH_FUNCTION __RH_ONE __RH_NAMED(__double2, )(double a) { return __RH_ONE(a); }
__RH_FUNCTION short __RH_NAMED(__, _as_short)(__RH_ONE a) { return __builtin_bit_cast(short, a); }
__RH_FUNCTION unsigned short __RH_NAMED(__, _as_ushort)(__RH_ONE a) { return __builtin_bit_cast(unsigned short, a); }
__RH_FUNCTION __RH_ONE __RH_NAMED(__short_as_, )(short a) { return __builtin_bit_cast(__RH_ONE, a); }
__RH_FUNCTION __RH_ONE __RH_NAMED(__ushort_as_, )(unsigned short a) { return __builtin_bit_cast(__RH_ONE, a); }

#define __RH_FROM(mode, Type, name)                                                               \
    template <typename Result = __RH_ONE> __RH_ANYWHERE Result __RH_NAMED(__##name##2, _##mode)(Type a) { \
        return __rh::narrow<Result, __rh::rounding::mode>(__rh::round_to_odd(a));                 \
    }
#define __RH_BOTH_WAYS(mode, Integer, name)                                                       \
    __RH_FROM(mode, Integer, name)                                                                \
    template <typename Result = Integer> __RH_ANYWHERE Result __RH_NAMED(__, 2##name##_##mode)(__RH_ONE a) { \
        return __rh::to_integer<Result, __rh::rounding::mode>(__RH_F(a));                         \
    }
__RH_EACH_ROUNDING(__RH_FROM, float, float)
__RH_EACH_ROUNDING(__RH_BOTH_WAYS, short, short)
__RH_EACH_ROUNDING(__RH_BOTH_WAYS, unsigned short, ushort)
__RH_EACH_ROUNDING(__RH_BOTH_WAYS, int, int)
__RH_EACH_ROUNDING(__RH_BOTH_WAYS, unsigned, uint)
__RH_EACH_ROUNDING(__RH_BOTH_WAYS, long long, ll)
__RH_EACH_ROUNDING(__RH_BOTH_WAYS, unsigned long long, ull)

// Making pairs, and taking them apart.
__RH_FUNCTION __RH_TWO __RH_NAMED(make_, 2)(__RH_ONE a, __RH_ONE b) { return {a, b}; }
__RH_FUNCTION __RH_TWO __RH_NAMED(__halves2, 2)(__RH_ONE a, __RH_ONE b) { return {a, b}; }
__RH_FUNCTION __RH_TWO __RH_PASTE(__, __RH_NAME, 2, __RH_NAME, 2)(__RH_ONE a) { return {a, a}; }
__RH_FUNCTION __RH_TWO __RH_NAMED(__floats2, 2_rn)(float a, float b) { return {__RH_ONE(a), __RH_ONE(b)}; }
__RH_FUNCTION __RH_TWO __RH_NAMED(__float2, 2_rn)(float a) { return {__RH_ONE(a), __RH_ONE(a)}; }
__RH_FUNCTION __RH_TWO __RH_NAMED(__float22, 2_rn)(float2 a) { return {__RH_ONE(a.x), __RH_ONE(a.y)}; }
__RH_FUNCTION float2 __RH_NAMED(__, 22float2)(__RH_TWO a) { return {__RH_F(a.x), __RH_F(a.y)}; }
__RH_FUNCTION __RH_TWO __lowhigh2highlow(__RH_TWO a) { return {a.y, a.x}; }
#define __RH_SIDE(side, member)                                                                   \
    __RH_FUNCTION float __##side##2float(__RH_TWO a) { return __RH_F(a.member); }                 \
    __RH_FUNCTION __RH_ONE __RH_NAMED(__##side##2, )(__RH_TWO a) { return a.member; }             \
    __RH_FUNCTION __RH_TWO __RH_NAMED(__##side##2, 2)(__RH_TWO a) { return {a.member, a.member}; }    \
    __RH_FUNCTION __RH_TWO __RH_NAMED(__##side##s2, 2)(__RH_TWO a, __RH_TWO b) { return {a.member, b.member}; }
__RH_SIDE(low, x)
__RH_SIDE(high, y)

// Each of these defines a function of single values, and its twin for pairs.
#define __RH_UNARY(WHERE, one, two, result)                                                       \
    WHERE __RH_ONE one(__RH_ONE a) { return __RH_ONE(result); }                                   \
    WHERE __RH_TWO two(__RH_TWO a) { return {one(a.x), one(a.y)}; }
#define __RH_BINARY(one, two, result)                                                             \
    __RH_FUNCTION __RH_ONE one(__RH_ONE a, __RH_ONE b) { return __RH_ONE(result); }               \
    __RH_FUNCTION __RH_TWO two(__RH_TWO a, __RH_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define __RH_TERNARY(one, two, result)                                                            \
    __RH_FUNCTION __RH_ONE one(__RH_ONE a, __RH_ONE b, __RH_ONE c) { return __RH_ONE(result); }   \
    __RH_FUNCTION __RH_TWO two(__RH_TWO a, __RH_TWO b, __RH_TWO c) {                              \
        return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)};                                          \
    }
#define __RH_SATURATED(value) __builtin_fminf(__builtin_fmaxf(__RH_F(value), 0), 1)
#define __RH_ARITHMETIC(name, op)                                                                 \
    __RH_BINARY(__h##name, __h##name##2, __RH_F(a) op __RH_F(b))                                  \
    __RH_BINARY(__h##name##_rn, __h##name##2_rn, __h##name(a, b))                                 \
    __RH_BINARY(__h##name##_sat, __h##name##2_sat, __RH_SATURATED(__h##name(a, b)))
#define __RH_EXTREME(name)                                                                        \
    __RH_BINARY(__h##name, __h##name##2, __builtin_f##name##f(__RH_F(a), __RH_F(b)))              \
    __RH_BINARY(__h##name##_nan, __h##name##2_nan, __hisnan(a) ? a : __hisnan(b) ? b : __h##name(a, b))
// The name without `u` is false for a NaN, and the one with it is true.
#define __RH_PREDICATE(name, test)                                                                \
    __RH_FUNCTION bool __h##name(__RH_ONE a, __RH_ONE b) { return test; }                         \
    __RH_FUNCTION __RH_TWO __h##name##2(__RH_TWO a, __RH_TWO b) {                                 \
        return {__RH_ONE(__RH_F(__h##name(a.x, b.x))), __RH_ONE(__RH_F(__h##name(a.y, b.y)))};    \
    }                                                                                             \
    __RH_FUNCTION bool __hb##name##2(__RH_TWO a, __RH_TWO b) {                                    \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                        \
    }
#define __RH_COMPARISON(name, op)                                                                 \
    __RH_PREDICATE(name, __RH_F(a) op __RH_F(b) && !__hisnan(a) && !__hisnan(b))                  \
    __RH_PREDICATE(name##u, __RH_F(a) op __RH_F(b) || __hisnan(a) || __hisnan(b))

__RH_FUNCTION bool __hisnan(__RH_ONE a) { return __builtin_isnan(__RH_F(a)); }
__RH_FUNCTION bool __hisinf(__RH_ONE a) { return __builtin_isinf(__RH_F(a)); }
__RH_FUNCTION __RH_TWO __hisnan2(__RH_TWO a) { return __RH_NAMED(__floats2, 2_rn)(__hisnan(a.x), __hisnan(a.y)); }
__RH_FUNCTION __RH_TWO __hisinf2(__RH_TWO a) {
    return __RH_NAMED(__floats2, 2_rn)(__hisinf(a.x), __hisinf(a.y));
}

__RH_UNARY(__RH_FUNCTION, __hneg, __hneg2, -__RH_F(a))
__RH_UNARY(__RH_FUNCTION, __habs, __habs2, __builtin_fabsf(__RH_F(a)))
__RH_ARITHMETIC(add, +)
__RH_ARITHMETIC(sub, -)
__RH_ARITHMETIC(mul, *)
__RH_BINARY(__hdiv, __h2div, __RH_F(a) / __RH_F(b))
__RH_EXTREME(min)
__RH_EXTREME(max)
__RH_TERNARY(__hfma, __hfma2, __rh::multiply_add(a, b, c))
__RH_TERNARY(__hfma_sat, __hfma2_sat, __RH_SATURATED(__hfma(a, b, c)))
__RH_COMPARISON(eq, ==)
__RH_COMPARISON(ne, !=)
__RH_COMPARISON(lt, <)
__RH_COMPARISON(le, <=)
__RH_COMPARISON(gt, >)
__RH_COMPARISON(ge, >=)

#if defined(__HIP__)
#define __RH_MATHS(name) __RH_UNARY(__RH_REPLACEABLE __RH_DEVICE, h##name, h2##name, name##f(__RH_F(a)))
__RH_MATHS(ceil) __RH_MATHS(floor) __RH_MATHS(rint) __RH_MATHS(trunc)
__RH_MATHS(sin) __RH_MATHS(cos) __RH_MATHS(tanh) __RH_MATHS(sqrt) __RH_MATHS(rsqrt)
__RH_MATHS(exp) __RH_MATHS(exp2) __RH_MATHS(exp10) __RH_MATHS(log) __RH_MATHS(log2) __RH_MATHS(log10)
__RH_UNARY(__RH_REPLACEABLE __RH_DEVICE, hrcp, h2rcp, 1 / __RH_F(a))
#undef __RH_MATHS

#define __RH_ATOMIC_ADD(name)                                                                     \
    __RH_REPLACEABLE __RH_DEVICE __RH_ONE name(__RH_ONE *address, __RH_ONE value) {               \
        return __rh::atomic_update<unsigned short>(address, [=](__RH_ONE old) { return __hadd(old, value); }); \
    }                                                                                             \
    __RH_REPLACEABLE __RH_DEVICE __RH_TWO name(__RH_TWO *address, __RH_TWO value) {               \
        return __rh::atomic_update<unsigned>(address, [=](__RH_TWO old) { return __hadd2(old, value); }); \
    }
__RH_ATOMIC_ADD(unsafeAtomicAdd)
__RH_ATOMIC_ADD(atomicAdd)
#undef __RH_ATOMIC_ADD
#endif
// clang-format on

#undef __RH_PASTE_NOW
#undef __RH_PASTE
#undef __RH_NAMED
#undef __RH_FUNCTION
#undef __RH_F
#undef __RH_FROM
#undef __RH_BOTH_WAYS
#undef __RH_SIDE
#undef __RH_UNARY
#undef __RH_BINARY
#undef __RH_TERNARY
#undef __RH_SATURATED
#undef __RH_ARITHMETIC
#undef __RH_EXTREME
#undef __RH_PREDICATE
#undef __RH_COMPARISON
#undef __RH_ONE
#undef __RH_TWO
#undef __RH_NAME
