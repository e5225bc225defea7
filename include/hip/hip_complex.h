/* Complex numbers as two-element vectors, for C, C++ and kernels. */
#pragma once

#include <hip/detail/qualifiers.h>
#include <hip/hip_vector_types.h>

#include <math.h>

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

/* Division scales by a power of two where the square of the divisor would be out of range. */
/* clang-format off */
#define __RH_COMPLEX(Complex, Real, f)                                                            \
    static __RH_ANYWHERE Complex make_##Complex(Real real, Real imaginary) {                      \
        return make_##Real##2(real, imaginary);                                                   \
    }                                                                                             \
    static __RH_ANYWHERE Real hipCreal##f(Complex z) { return z.x; }                              \
    static __RH_ANYWHERE Real hipCimag##f(Complex z) { return z.y; }                              \
    static __RH_ANYWHERE Complex hipConj##f(Complex z) { return make_##Complex(z.x, -z.y); }      \
    static __RH_ANYWHERE Real hipCsqabs##f(Complex z) { return z.x * z.x + z.y * z.y; }           \
    static __RH_ANYWHERE Real hipCabs##f(Complex z) { return hypot##f(z.x, z.y); }                \
    static __RH_ANYWHERE Complex hipCadd##f(Complex p, Complex q) {                               \
        return make_##Complex(p.x + q.x, p.y + q.y);                                              \
    }                                                                                             \
    static __RH_ANYWHERE Complex hipCsub##f(Complex p, Complex q) {                               \
        return make_##Complex(p.x - q.x, p.y - q.y);                                              \
    }                                                                                             \
    static __RH_ANYWHERE Complex hipCmul##f(Complex p, Complex q) {                               \
        return make_##Complex(p.x * q.x - p.y * q.y, p.y * q.x + p.x * q.y);                      \
    }                                                                                             \
    static __RH_ANYWHERE Complex hipCfma##f(Complex p, Complex q, Complex r) {                    \
        return make_##Complex(p.x * q.x + r.x - p.y * q.y, p.y * q.x + r.y + p.x * q.y);          \
    }                                                                                             \
    static __RH_ANYWHERE Complex hipCdiv##f(Complex p, Complex q) {                               \
        const Real size = fmax##f(fabs##f(q.x), fabs##f(q.y));                                    \
        const Real large = (Real)(sizeof(Real) == 4 ? 1ULL << 31 : 1e120);                        \
        const Real scale = size > large || size < 1 / large ? ldexp##f(1, ilogb##f(size) / -2) : 1; \
        const Complex top = make_##Complex(p.x * scale * scale, p.y * scale * scale);             \
        const Complex bottom = make_##Complex(q.x * scale * scale, q.y * scale * scale);          \
        const Complex product = hipCmul##f(top, hipConj##f(bottom));                              \
        return make_##Complex(product.x / hipCsqabs##f(bottom), product.y / hipCsqabs##f(bottom)); \
    }

__RH_COMPLEX(hipFloatComplex, float, f)
__RH_COMPLEX(hipDoubleComplex, double, )
/* clang-format on */
#undef __RH_COMPLEX

static __RH_ANYWHERE hipComplex make_hipComplex(float real, float imaginary) {
    return make_hipFloatComplex(real, imaginary);
}
static __RH_ANYWHERE hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) {
    return make_hipFloatComplex((float)z.x, (float)z.y);
}
static __RH_ANYWHERE hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) {
    return make_hipDoubleComplex((double)z.x, (double)z.y);
}
