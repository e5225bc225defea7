// The class behind HIP's short vectors, with its element-wise operators.
// The operators are free templates: they cost nothing until used, and give way to a program's own.
#pragma once

#include <hip/detail/qualifiers.h>

#include <type_traits>

template <typename T, unsigned Rank> struct HIP_vector_type;

namespace __rh {

template <bool Condition> using require = typename std::enable_if<Condition, int>::type;

template <unsigned Rank> using rank = std::integral_constant<unsigned, Rank>;

// An element by its index, in a constant expression too. Elements past the last are 0.
template <typename T> __RH_ANYWHERE constexpr T at(const HIP_vector_type<T, 1> &v, unsigned i) {
    return i == 0 ? v.x : T();
}
template <typename T> __RH_ANYWHERE constexpr T at(const HIP_vector_type<T, 2> &v, unsigned i) {
    return i == 0 ? v.x : i == 1 ? v.y : T();
}
template <typename T> __RH_ANYWHERE constexpr T at(const HIP_vector_type<T, 3> &v, unsigned i) {
    return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : T();
}
template <typename T> __RH_ANYWHERE constexpr T at(const HIP_vector_type<T, 4> &v, unsigned i) {
    return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w;
}

} // namespace __rh

// Each rank has its own class, with no base: clang 19 drops `volatile` from an inherited member.
// One value sets the first element and zeroes the rest. Before HIP 7 it filled them all.
// clang-format off
#define __RH_SPARE(name) __attribute__((unused)) U name = U()
#define __RH_CLASS(Rank, alignment, members, ...)                                                 \
    template <typename T> struct alignas(alignment) HIP_vector_type<T, Rank> {                    \
        using value_type = T;                                                                     \
                                                                                                  \
        HIP_vector_type() = default;                                                              \
                                                                                                  \
        template <typename U, __rh::require<std::is_convertible<U, T>::value> = 0>                \
        __RH_ANYWHERE constexpr explicit HIP_vector_type(U value)                                 \
            : HIP_vector_type(__rh::rank<Rank>(), static_cast<T>(value), T(), T(), T()) {}        \
                                                                                                  \
        template <typename U, typename... Us,                                                     \
                  __rh::require<(sizeof...(Us) > 0 && sizeof...(Us) + 1 == Rank)> = 0>            \
        __RH_ANYWHERE constexpr HIP_vector_type(U first, Us... rest)                              \
            : HIP_vector_type(__rh::rank<Rank>(), static_cast<T>(first),                          \
                              static_cast<T>(rest)...) {}                                         \
                                                                                                  \
        template <typename U, unsigned OtherRank>                                                 \
        __RH_ANYWHERE constexpr explicit HIP_vector_type(const HIP_vector_type<U, OtherRank> &v)  \
            : HIP_vector_type(__rh::rank<Rank>(), __rh::at(v, 0), __rh::at(v, 1), __rh::at(v, 2), \
                              __rh::at(v, 3)) {}                                                  \
                                                                                                  \
        template <typename U>                                                                     \
        __RH_ANYWHERE constexpr HIP_vector_type(__rh::rank<Rank>, U a, __RH_SPARE(b),             \
                                                __RH_SPARE(c), __RH_SPARE(d))                     \
            : __VA_ARGS__ {}                                                                      \
                                                                                                  \
        __RH_ANYWHERE T &operator[](unsigned i) { return reinterpret_cast<T *>(this)[i]; }        \
        __RH_ANYWHERE const T &operator[](unsigned i) const {                                     \
            return reinterpret_cast<const T *>(this)[i];                                          \
        }                                                                                         \
                                                                                                  \
        members;                                                                                  \
    };

__RH_CLASS(1, alignof(T), T x, x(T(a)))
__RH_CLASS(2, 2 * sizeof(T), T x; T y, x(T(a)), y(T(b)))
__RH_CLASS(3, alignof(T), T x; T y; T z, x(T(a)), y(T(b)), z(T(c)))
__RH_CLASS(4, 4 * sizeof(T), T x; T y; T z; T w, x(T(a)), y(T(b)), z(T(c)), w(T(d)))
// clang-format on

#undef __RH_CLASS
#undef __RH_SPARE

#define __RH_V HIP_vector_type<T, Rank>
#define __RH_FOR_VECTORS(condition) \
    template <typename T, unsigned Rank, __rh::require<condition> = 0> __RH_ANYWHERE
#define __RH_FOR_SCALARS(condition)                                               \
    template <typename T, unsigned Rank, typename U,                              \
              __rh::require<(condition) && std::is_convertible<U, T>::value> = 0> \
    __RH_ANYWHERE
// Elements past the last repeat the first, so that they divide by no zero.
#define __RH_AT(v, i) __rh::at(v, (i) < Rank ? (i) : 0)
#define __RH_FILLED(value) __RH_V(__rh::rank<Rank>(), value, value, value, value)
#define __RH_ANY (Rank > 0)
#define __RH_INTEGRAL std::is_integral<T>::value

// clang-format off
#define __RH_ARITHMETIC(op, condition)                                                            \
    __RH_FOR_VECTORS(condition) constexpr __RH_V operator op(const __RH_V &a, const __RH_V &b) {  \
        return __RH_V(__rh::rank<Rank>(), __RH_AT(a, 0) op __RH_AT(b, 0),                         \
                      __RH_AT(a, 1) op __RH_AT(b, 1), __RH_AT(a, 2) op __RH_AT(b, 2),             \
                      __RH_AT(a, 3) op __RH_AT(b, 3));                                            \
    }                                                                                             \
    __RH_FOR_SCALARS(condition) constexpr __RH_V operator op(const __RH_V &a, U b) {              \
        return operator op <T, Rank, 0>(a, __RH_FILLED(b));                                        \
    }                                                                                             \
    __RH_FOR_SCALARS(condition) constexpr __RH_V operator op(U a, const __RH_V &b) {              \
        return operator op <T, Rank, 0>(__RH_FILLED(a), b);                                        \
    }                                                                                             \
    __RH_FOR_VECTORS(condition) __RH_V &operator op##=(__RH_V &a, const __RH_V &b) {              \
        return a = operator op <T, Rank, 0>(a, b);                                                 \
    }                                                                                             \
    __RH_FOR_SCALARS(condition) __RH_V &operator op##=(__RH_V &a, U b) {                          \
        return a = operator op <T, Rank, 0>(a, __RH_FILLED(b));                                    \
    }
#define __RH_PREFIX(op, condition)                                                                \
    __RH_FOR_VECTORS(condition) constexpr __RH_V operator op(const __RH_V &a) {                   \
        return __RH_V(__rh::rank<Rank>(), op __RH_AT(a, 0), op __RH_AT(a, 1), op __RH_AT(a, 2),   \
                      op __RH_AT(a, 3));                                                          \
    }
#define __RH_STEP(op, assign)                                                                     \
    __RH_FOR_VECTORS(__RH_ANY) __RH_V &operator op(__RH_V &a) { return a assign 1; }              \
    __RH_FOR_VECTORS(__RH_ANY) __RH_V operator op(__RH_V &a, int) {                               \
        const __RH_V before = a;                                                                  \
        a assign 1;                                                                               \
        return before;                                                                            \
    }
#define __RH_COMPARISON(op, join)                                                                 \
    __RH_FOR_VECTORS(__RH_ANY) constexpr bool operator op(const __RH_V &a, const __RH_V &b) {     \
        return __RH_AT(a, 0) op __RH_AT(b, 0) join __RH_AT(a, 1) op __RH_AT(b, 1) join            \
               __RH_AT(a, 2) op __RH_AT(b, 2) join __RH_AT(a, 3) op __RH_AT(b, 3);                \
    }                                                                                             \
    __RH_FOR_SCALARS(__RH_ANY) constexpr bool operator op(const __RH_V &a, U b) {                 \
        return a op __RH_FILLED(b);                                                               \
    }                                                                                             \
    __RH_FOR_SCALARS(__RH_ANY) constexpr bool operator op(U a, const __RH_V &b) {                 \
        return __RH_FILLED(a) op b;                                                               \
    }

__RH_ARITHMETIC(+, __RH_ANY)
__RH_ARITHMETIC(-, __RH_ANY)
__RH_ARITHMETIC(*, __RH_ANY)
__RH_ARITHMETIC(/, __RH_ANY)
__RH_ARITHMETIC(%, __RH_INTEGRAL)
__RH_ARITHMETIC(&, __RH_INTEGRAL)
__RH_ARITHMETIC(|, __RH_INTEGRAL)
__RH_ARITHMETIC(^, __RH_INTEGRAL)
__RH_ARITHMETIC(<<, __RH_INTEGRAL)
__RH_ARITHMETIC(>>, __RH_INTEGRAL)
__RH_PREFIX(+, __RH_ANY)
__RH_PREFIX(-, std::is_signed<T>::value)
__RH_PREFIX(~, __RH_INTEGRAL)
__RH_STEP(++, +=)
__RH_STEP(--, -=)
__RH_COMPARISON(==, &&)
__RH_COMPARISON(!=, ||)
// clang-format on

#undef __RH_V
#undef __RH_FOR_VECTORS
#undef __RH_FOR_SCALARS
#undef __RH_AT
#undef __RH_FILLED
#undef __RH_ANY
#undef __RH_INTEGRAL
#undef __RH_ARITHMETIC
#undef __RH_PREFIX
#undef __RH_STEP
#undef __RH_COMPARISON
