// Scaling by powers of two and taking them out, for both targets: libclc's drops subnormals.
#include "common.h"

#define EXPONENT_BITS (UINT64_C(0x7FF) << 52)

static inline int32_t clamp(int32_t value, int32_t least, int32_t most) {
    return value < least ? least : value > most ? most : value;
}

static inline double two_to(int32_t power) {
    return double_of_bits((uint64_t)(power + 1023) << 52);
}

// The first steps stop well short of the subnormals, so that only the last one rounds.
double __rh_ldexp(double x, int power) {
    for (int i = 0; i < 2; i++) {
        const int32_t step = power > 1023 ? 1023 : power < -1022 ? -1022 + 53 : 0;
        x *= two_to(step);
        power -= step;
    }
    return x * two_to(clamp(power, -1022, 1023));
}

float __rh_ldexpf(float x, int power) {
    return (float)((double)x * two_to(clamp(power, -300, 300)));
}

double __rh_frexp(double x, int *power) {
    const bool tiny = __builtin_fabs(x) < 0x1p-1022;
    const uint64_t bits = bits_of_double(tiny ? x * 0x1p52 : x);
    const bool ordinary = x != 0 && __builtin_isfinite(x);
    *power = ordinary ? (int)((bits & EXPONENT_BITS) >> 52) - (tiny ? 1074 : 1022) : 0;
    return ordinary ? double_of_bits((bits & ~EXPONENT_BITS) | bits_of_double(0.5)) : x;
}

float __rh_frexpf(float x, int *power) {
    return (float)__rh_frexp((double)x, power);
}
