// The inverse and scaled error functions and the normal distribution, for both targets.
#include "common.h"

#define HALF_SQRT_PI 0.88622692545275801365
#define SQRT_HALF 0.70710678118654752440
#define SQRT_HALF_TAIL (-4.833646656726457e-17)

// Halley's method triples the digits, and the first guess has two.
#define HALLEY_STEPS 3
// From here erfc nears underflow, and ten terms of the asymptotic series are enough.
#define ASYMPTOTIC_FROM 26

// exp(sign * x * x), without the error that rounding the square would bring.
static double exp_of_square(double x, double sign) {
    const double square = x * x;
    const double rounded = __rh_exp(sign * square);
    if (rounded == INFINITE)
        return rounded;
    return __builtin_fma(rounded, sign * __builtin_fma(x, x, -square), rounded);
}

double __rh_erfcx(double x) {
    if (!(x >= ASYMPTOTIC_FROM))
        return exp_of_square(x, 1) * __rh_erfc(x);
    const double step = 0.5 / x / x;
    double series = 1;
    for (int odd = 19; odd > 0; odd -= 2)
        series = 1 - odd * step * series;
    return series * (0.5 / HALF_SQRT_PI) / x;
}

// Winitzki's approximation of erfinv(y), from ln(1 - y * y).
static double guess_inverse(double logarithm) {
    const double a = 0.147;
    const double middle = 2 / (PI * a) + logarithm / 2;
    const double root = __builtin_sqrt(middle * middle - logarithm / a);
    return __builtin_sqrt(middle > 0 ? -logarithm / a / (root + middle) : root - middle);
}

// Solves erf(x) = y, for |y| up to a half.
static double invert_centre(double y) {
    double x = __builtin_copysign(guess_inverse(__rh_log1p(-y * y)), y);
    for (int i = 0; i < HALLEY_STEPS; i++) {
        const double step = (__rh_erf(x) - y) * HALF_SQRT_PI * __rh_exp(x * x);
        x -= step / (1 + x * step);
    }
    return y == 0 ? y : x;
}

// Solves ln(erfc(x)) = ln(y), for y up to a half: in logarithms the curve is nearly a parabola.
static double invert_tail(double y) {
    if (!(y > 0))
        return y == 0 ? INFINITE : NOT_A_NUMBER;
    double x = guess_inverse(__rh_log(y * (2 - y)));
    for (int i = 0; i < HALLEY_STEPS; i++) {
        const double scaled = __rh_erfcx(x);
        const double miss = x < ASYMPTOTIC_FROM ? __rh_log1p((__rh_erfc(x) - y) / y)
                                                : __rh_log(scaled) - x * x - __rh_log(y);
        const double step = miss * scaled * HALF_SQRT_PI;
        x += step / (1 + miss / 2 - x * step);
    }
    return x;
}

double __rh_erfinv(double y) {
    const double size = __builtin_fabs(y);
    return size <= 0.5 ? invert_centre(y) : __builtin_copysign(invert_tail(1 - size), y);
}

double __rh_erfcinv(double y) {
    if (y >= 0.5 && y <= 1.5)
        return invert_centre(1 - y);
    return __builtin_copysign(invert_tail(y < 1 ? y : 2 - y), 1 - y);
}

double __rh_normcdf(double x) {
    const double scaled = -x * SQRT_HALF;
    const double rounded = __rh_erfc(scaled) / 2;
    if (!(x < -1 && x > -40))
        return rounded;
    // In the tail, the function magnifies the rounding of its argument.
    const double lost = __builtin_fma(-x, SQRT_HALF, -scaled) - x * SQRT_HALF_TAIL;
    return rounded - lost * exp_of_square(scaled, -1) * (0.5 / HALF_SQRT_PI);
}

double __rh_normcdfinv(double p) {
    return __rh_erfcinv(2 * p) * (-2 * SQRT_HALF) + 0.0;
}

THROUGH_DOUBLE(erfcx)
THROUGH_DOUBLE(erfinv)
THROUGH_DOUBLE(erfcinv)
THROUGH_DOUBLE(normcdf)
THROUGH_DOUBLE(normcdfinv)
