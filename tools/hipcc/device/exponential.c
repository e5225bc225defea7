// Exponentials and logarithms, and the float functions built on them, for both targets.
// Coefficients that are not plain fractions are Chebyshev fits over the range that they serve.
#include "common.h"

// Leading parts end in zeros, so that their product with an exponent is exact.
#define LN_2 0x1.62e42feep-1
#define LN_2_TAIL 0x1.a39ef35793c76p-33

#define SQRT_HALF_FLOAT_BITS 0x3F3504F3U
#define SQRT_HALF_DOUBLE_BITS 0x3FE6A09E667F3BCDULL

// b^x, given log2(b) in two parts. The whole part of the power stays a normal number,
// and the rest overflows or underflows by itself.
static inline float power_of(float x, float log2_base, float log2_base_tail) {
    const float estimate = x * log2_base;
    const float capped = estimate < 126 ? estimate : 126;
    const float shifted = (capped > -126 ? capped : -126) + (ROUNDER + 127);
    const float whole = shifted - (ROUNDER + 127);
    const float rest = __builtin_fmaf(x, log2_base_tail, __builtin_fmaf(x, log2_base, -whole));
    return __rh_fast_exp2f(rest) * float_of_bits(bits_of_float(shifted) << 23);
}

float __rh_expf(float x) {
    return power_of(x, LOG2_E, LOG2_E_TAIL);
}

float __rh_exp10f(float x) {
    return power_of(x, LOG2_10, LOG2_10_TAIL);
}

float __rh_exp2f(float x) {
    const bool tiny = x < -126;
    return __rh_fast_exp2f(tiny ? x + 64 : x) * (tiny ? 0x1p-64F : 1);
}

double __rh_exp(double x) {
    const double bounded = x > 710 ? 710 : x < -746 ? -746 : x;
    const double shifted = bounded * 1.4426950408889634 + DOUBLE_ROUNDER;
    const double whole = shifted - DOUBLE_ROUNDER;
    const double r = (bounded - whole * LN_2) - whole * LN_2_TAIL;
    const double series = POLYNOMIAL(r, 1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800,
                                     1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
                                     1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1);
    // Two steps, since the whole power may be out of range.
    const int32_t power = (int32_t)bits_of_double(shifted);
    const int32_t half = power >> 1;
    return series * double_of_bits((uint64_t)(half + 1023) << 52) *
           double_of_bits((uint64_t)(power - half + 1023) << 52);
}

// x = 2^power * (1 + offset), and ln(1 + offset) = offset + correction.
typedef struct {
    float power;
    float offset;
    float correction;
} logarithm;

static inline logarithm split_logarithm(float x) {
    const bool tiny = x < 0x1p-126F;
    const uint32_t bits = bits_of_float(tiny ? x * 0x1p23F : x);
    const uint32_t power_bits = (bits - SQRT_HALF_FLOAT_BITS) & 0xFF800000U;
    const float f = float_of_bits(bits - power_bits) - 1;
    const float curve =
        POLYNOMIAL(f, 0.0697161147F, -0.114797338F, 0.116854199F, -0.124256873F, 0.142490576F,
                   -0.166678023F, 0.200007157F, -0.24999997F, 0.333333312F, -0.5F);
    return (logarithm){(float)(int32_t)power_bits * 0x1p-23F + (tiny ? -23.0F : 0), f,
                       curve * f * f};
}

// `result` for a positive finite x, and what a logarithm gives for any other.
static inline float within_domain(float x, float result) {
    const float edge = x == 0 ? -(float)INFINITE : x * (float)INFINITE + (float)INFINITE;
    return bits_of_float(x) - 1 < 0x7F7FFFFFU ? result : edge;
}

float __rh_logf(float x) {
    const logarithm parts = split_logarithm(x);
    const float small = parts.power * 0x1.7f7d1cp-20F + parts.correction;
    return within_domain(x, parts.power * 0x1.62e4p-1F + (parts.offset + small));
}

float __rh_log2f(float x) {
    const logarithm parts = split_logarithm(x);
    const float small = parts.correction * LOG2_E + parts.offset * LOG2_E_TAIL;
    return within_domain(x, parts.power + (parts.offset * LOG2_E + small));
}

float __rh_log10f(float x) {
    const float log10_e = 0x1.bcb7b2p-2F;
    const logarithm parts = split_logarithm(x);
    const float tails = parts.power * 0x1.3509f8p-18F - parts.offset * 0x1.5b235ep-27F;
    const float small = parts.correction * log10_e + tails;
    return within_domain(x, parts.power * 0x1.344p-2F + (parts.offset * log10_e + small));
}

// ln(1 + f) = 2 atanh(s), where s = f / (2 + f).
double __rh_log(double x) {
    const bool tiny = x < 0x1p-1022;
    const uint64_t bits = bits_of_double(tiny ? x * 0x1p52 : x);
    const int32_t exponent = (int32_t)((bits - SQRT_HALF_DOUBLE_BITS) >> 32) >> 20;
    const double f = double_of_bits(bits - ((uint64_t)exponent << 52)) - 1;
    const double s = f / (2 + f);
    const double square = s * s;
    const double series =
        square * POLYNOMIAL(square, 2.0 / 21, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11,
                            2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3);
    const double power = tiny ? exponent - 52 : exponent;
    const double result = power * LN_2 + (f + (power * LN_2_TAIL - s * (f - series)));
    return x > 0 && x < INFINITE ? result : x == 0 ? -INFINITE : x * INFINITE + INFINITE;
}

// Doubles carry the bits that the product of y and the logarithm needs.
float __rh_powf(float x, float y) {
    if (y == 2)
        return x * x;
    const float size = __builtin_fabsf(x);
    const bool integral = __builtin_truncf(y) == y;
    const bool odd = integral && __builtin_truncf(y * 0.5F) != y * 0.5F;
    const float magnitude =
        size == 1 || y == 0 ? 1 : (float)__rh_exp((double)y * __rh_log((double)size));
    if (x < 0 && size < (float)INFINITE && !integral)
        return (float)NOT_A_NUMBER;
    return odd ? __builtin_copysignf(magnitude, x) : magnitude;
}

float __rh_tanhf(float x) {
    const float size = __builtin_fabsf(x);
    const float square = x * x;
    const float curve = POLYNOMIAL(square, -0.000420695494F, 0.00251045933F, -0.0082189219F,
                                   0.0216601154F, -0.0539347889F, 0.133331285F, -0.333333313F);
    const float near = curve * square * size + size;
    const float far = 1 - __rh_fast_dividef(2, __rh_fast_exp2f(size * (2 * LOG2_E)) + 1);
    return __builtin_copysignf(size < 1 ? near : far, x);
}

float __rh_erff(float x) {
    const float size = __builtin_fabsf(x);
    const float square = x * x;
    const float curve = POLYNOMIAL(square, 7.87587506e-05F, -0.000801686429F, 0.00518908742F,
                                   -0.026854212F, 0.112835947F, -0.376126267F, 0.128379166F);
    // Beyond 4 the result rounds to 1.
    const float beyond = size > 4 ? 3 : size - 1;
    const float log2_erfc =
        POLYNOMIAL(beyond, 2.36191023e-06F, -4.7552428e-05F, 0.000462008034F, -0.0029637298F,
                   0.0145392037F, -0.0599811144F, -1.21634303F, -3.80722561F, -2.66841669F);
    return __builtin_copysignf(size < 1 ? curve * size + size : 1 - __rh_fast_exp2f(log2_erfc), x);
}
