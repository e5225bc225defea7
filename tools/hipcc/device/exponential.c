// Exponentials and hyperbolic functions.
#include "exponential.h"

#if defined(SINGLE)

// b^x, given log2(b). The whole part of the power stays a normal number,
// and the rest overflows or underflows by itself.
static inline float power_of(float x, pair log2_base) {
    const float estimate = x * log2_base.head;
    const float capped = estimate < 126 ? estimate : 126;
    const float shifted = (capped > -126 ? capped : -126) + (ROUNDER + BIAS);
    const float power = shifted - (ROUNDER + BIAS);
    const float rest = fused(x, log2_base.tail, fused(x, log2_base.head, -power));
    return __rh_fast_exp2f(rest) * real_of(bits_of(shifted) << FRACTION_BITS);
}

float __rh_expf(float x) {
    return power_of(x, (pair){LOG2_E, LOG2_E_TAIL});
}

float __rh_exp10f(float x) {
    return power_of(x, (pair){0x1.a934fp+1F, 0x1.2f346ep-24F});
}

float __rh_exp2f(float x) {
    const bool tiny = x < -126;
    return __rh_fast_exp2f(tiny ? x + 64 : x) * (tiny ? 0x1p-64F : 1);
}

#else

// It is common enough for a shorter series than the shared one.
double __rh_exp(double x) {
    const whole power = nearest_to(x, LOG2_E);
    const double r = (x - power.value * LN_2) - power.value * LN_2_TAIL;
    // (e^r - 1 - r) / r^2, to ln(2) / 2 either way
    const double curve =
        HORNER(r, 2.5007243865602816e-08, 2.7630451520773904e-07, 2.7557563319808405e-06,
               2.4801492463441566e-05, 0.00019841269532887816, 0.001388888894433082,
               0.008333333333482016, 0.041666666666527, 0.16666666666666433, 0.5000000000000011);
    return put_together((curve * r + 1) * r + 1, power.integer, x, 1);
}

double __rh_exp10(double x) {
    return times_exponential(1,
                             scaled_pair(x, (pair){0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}));
}

double __rh_exp2(double x) {
    return times_exponential(1,
                             scaled_pair(x, (pair){0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}));
}

#endif

// Past this, e^-x is lost beside 1, and past that even e^x / 2 overflows.
#define NEGLIGIBLE_FROM EITHER(18, 38)
#define OVERFLOW_FROM EITHER(89.5F, 710.5)

real NAME(expm1)(real x) {
    const real bounded = x < -NEGLIGIBLE_FROM ? -NEGLIGIBLE_FROM : at_most(x, EITHER(89, 710));
    // Up to ln(1.5), a power of 1 would cancel.
    const whole power = nearest_to(size_of(x) < (real)0.409 ? 0 : bounded, LOG2_E);
    const real growth = growth_of(split_exponential_at(alone(bounded), power));
    // Halved, since the whole power may be out of range.
    const real half = two_to(power.integer - 1);
    return size_of(x) < (real)0x1p-60 ? x : 2 * (half * growth + (half - HALF));
}

// (e^size + sign * e^-size) / 2. The two share their series, so no division is needed.
static inline real hyperbolic(real size, real sign) {
    const exponential parts = split_exponential(alone(at_most(size, OVERFLOW_FROM)));
    const bool large = size > NEGLIGIBLE_FROM;
    const real rising = two_to(parts.power - (large ? 3 : 1));
    const real falling = large ? 0 : sign * two_to(-parts.power - 1);
    const pair of_even = exact_sum(rising, falling);
    const real of_odd = rising - falling;
    const real odd = parts.square * parts.r * parts.odd + parts.tail;
    const real small = of_even.head * (parts.square * parts.even) + (of_odd * odd + of_even.tail);
    // A hyperbolic sine's two large terms may cancel, so they meet first.
    const real sum = sign < 0 ? fused(of_odd, parts.rest, of_even.head) + small
                              : of_even.head + (of_odd * parts.rest + small);
    return sum * (large ? 4 : 1);
}

real NAME(sinh)(real x) {
    return with_sign_of(hyperbolic(size_of(x), -1), x);
}

real NAME(cosh)(real x) {
    return hyperbolic(size_of(x), 1);
}

#define TANH_SERIES_BELOW EITHER(1, 0.625)

// 2 / (e^(2 * size) + 1)
static inline real tanh_shortfall(real size) {
#if defined(SINGLE)
    return __rh_fast_dividef(2, __rh_fast_exp2f(size * (2 * LOG2_E)) + 1);
#else
    const exponential parts = split_exponential(alone(2 * at_most(size, NEGLIGIBLE_FROM)));
    const real half = two_to(parts.power - 1);
    return NAME(plain_reciprocal)(half * growth_of(parts) + (half + HALF));
#endif
}

real NAME(tanh)(real x) {
    const real size = size_of(x);
    const real square = x * x;
    // (tanh(x) - x) / x^3
    const real curve =
        POLYNOMIAL(square,
                   (-0.000420695494F, 0.00251045933F, -0.0082189219F, 0.0216601154F, -0.0539347889F,
                    0.133331285F, -0.333333313F),
                   (-1.610605527695323e-05, 7.721593972825887e-05, -0.00022863019499915068,
                    0.0005863508614108043, -0.0014549699377206825, 0.0035919914555756667,
                    -0.008863221303384222, 0.02186948760059267, -0.05396825393241279,
                    0.13333333333264735, -0.33333333333332876));
    const real near = curve * square * size + size;
    const real far = 1 - tanh_shortfall(size);
    return with_sign_of(size < TANH_SERIES_BELOW ? near : far, x);
}
