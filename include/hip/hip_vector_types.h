/* HIP's short vectors, from char1 to double4. C sees plain structs of the same layout. */
#pragma once

/* clang-format off */
#define __RH_VECTOR_ELEMENTS(X)                                                                   \
    X(char, char) X(uchar, unsigned char) X(short, short) X(ushort, unsigned short) X(int, int)   \
    X(uint, unsigned) X(long, long) X(ulong, unsigned long) X(longlong, long long)                \
    X(ulonglong, unsigned long long) X(float, float) X(double, double)

#if defined(__cplusplus)
#include <hip/detail/vector.h>

#define __RH_VECTOR(name, T, rank, ...) using name##rank = HIP_vector_type<T, rank>;
#define __RH_VECTOR_MAKER static __RH_ANYWHERE constexpr
#define __RH_VECTOR_OF(type, ...) type(__VA_ARGS__)
#else
#define __RH_VECTOR(name, T, rank, ...)                                            \
    typedef struct __attribute__((aligned(sizeof(T) * (rank == 3 ? 1 : rank)))) {  \
        T __VA_ARGS__;                                                             \
    } name##rank;
#define __RH_VECTOR_MAKER static inline
#define __RH_VECTOR_OF(type, ...) (type){__VA_ARGS__}
#endif

#define __RH_VECTORS(name, T)                                                                     \
    __RH_VECTOR(name, T, 1, x)                                                                    \
    __RH_VECTOR(name, T, 2, x, y)                                                                 \
    __RH_VECTOR(name, T, 3, x, y, z)                                                              \
    __RH_VECTOR(name, T, 4, x, y, z, w)                                                           \
    __RH_VECTOR_MAKER name##1 make_##name##1(T x) { return __RH_VECTOR_OF(name##1, x); }          \
    __RH_VECTOR_MAKER name##2 make_##name##2(T x, T y) { return __RH_VECTOR_OF(name##2, x, y); }  \
    __RH_VECTOR_MAKER name##3 make_##name##3(T x, T y, T z) {                                     \
        return __RH_VECTOR_OF(name##3, x, y, z);                                                  \
    }                                                                                             \
    __RH_VECTOR_MAKER name##4 make_##name##4(T x, T y, T z, T w) {                                \
        return __RH_VECTOR_OF(name##4, x, y, z, w);                                               \
    }

__RH_VECTOR_ELEMENTS(__RH_VECTORS)
/* clang-format on */

#undef __RH_VECTOR_ELEMENTS
#undef __RH_VECTOR
#undef __RH_VECTOR_MAKER
#undef __RH_VECTOR_OF
#undef __RH_VECTORS
