// Bessel functions of whole order, for both targets: libclc has none, and libm lacks I.
#include "common.h"

#define EULER_GAMMA 0.57721566490153286061

// From here, the terms of Hankel's expansion fall below a double's precision before they grow.
#define ASYMPTOTIC_FROM 20
#define ASYMPTOTIC_TERMS 36
// Below here, the first term of the power series is the whole of it.
#define TINY 0x1p-27

typedef struct {
    double j;
    double y;
} cylinder;

// The ratio of term k of Hankel's expansion to the one before.
static double hankel_ratio(int order, int k, double x) {
    return (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k) / x;
}

// J and Y of order 0 or 1, for large x.
static cylinder hankel(int order, double x) {
    double sums[2] = {1, 0};
    double term = 1;
    for (int k = 1; k < ASYMPTOTIC_TERMS; k += 2) {
        term *= hankel_ratio(order, k, x);
        sums[1] += term;
        term *= -hankel_ratio(order, k + 1, x);
        sums[0] += term;
    }
    // The sine and cosine of x - pi / 4, times the root of 2; then of a right angle less.
    const double minus = __rh_sin(x) - __rh_cos(x);
    const double plus = __rh_sin(x) + __rh_cos(x);
    const double sine = order == 0 ? minus : -plus;
    const double cosine = order == 0 ? plus : minus;
    const double scale = 0.56418958354775628695 / __builtin_sqrt(x);
    return (cylinder){scale * (sums[0] * cosine - sums[1] * sine),
                      scale * (sums[0] * sine + sums[1] * cosine)};
}

// J of any order by Miller's downward recurrence, with Y of order 0 or 1 by Neumann's series.
static cylinder miller(int order, double x) {
    const double reach = __builtin_fmax(order, x);
    double above = 0, here = 1, wanted = 0, norm = 0, even_sum = 0, odd_sum = 0;
    for (int64_t k = (int64_t)(reach + 6 * __builtin_sqrt(reach) + 18); k > 0; k--) {
        const double half = (double)(k >> 1);
        const double signed_here = k & 2 ? -here : here;
        if (k == order)
            wanted = here;
        if (k % 2 == 0) {
            norm += 2 * here;
            even_sum += signed_here / half;
        } else if (k > 1) {
            odd_sum += signed_here * (double)k / (half * (half + 1));
        }
        const double below = 2 * (double)k / x * here - above;
        const double scale = __builtin_fabs(below) > 0x1p500 ? 0x1p-500 : 1;
        above = here * scale, here = below * scale, wanted *= scale;
        norm *= scale, even_sum *= scale, odd_sum *= scale;
    }
    norm += here;
    const double logarithm = __rh_log(x / 2) + EULER_GAMMA;
    const double y =
        order == 0 ? logarithm * here - 2 * even_sum : (logarithm - 1) * above - here / x - odd_sum;
    return (cylinder){(order == 0 ? here : wanted) / norm, 2 / PI * y / norm};
}

// J and Y of order 0 or 1, for x that is not negative.
__attribute__((noinline)) static cylinder low_order(int order, double x) {
    if (x == INFINITE)
        return (cylinder){0, 0};
    if (!(x < ASYMPTOTIC_FROM))
        return hankel(order, x);
    if (x >= TINY)
        return miller(order, x);
    if (order == 0)
        return (cylinder){1, 2 / PI * (__rh_log(x) - __rh_log(2) + EULER_GAMMA)};
    return (cylinder){x / 2, -2 / PI / x};
}

// The upward recurrence: stable for Y, and for J while the order is below x.
static double climb(int order, double x, double zeroth, double first) {
    for (int k = 1; k < order && __builtin_isfinite(first); k++) {
        const double next = 2.0 * k / x * first - zeroth;
        zeroth = first;
        first = next;
    }
    return first;
}

static double first_kind(int order, double x) {
    if (order < 2)
        return low_order(order, x).j;
    if (!(x <= order))
        return climb(order, x, low_order(0, x).j, low_order(1, x).j);
    if (x >= TINY)
        return miller(order, x).j;
    double term = 1;
    for (int k = 1; k <= order && term != 0; k++)
        term *= x / 2 / k;
    return term;
}

// As on AMD and NVIDIA, a negative order is outside the domain.
double __rh_jn(int order, double x) {
    if (order < 0)
        return NOT_A_NUMBER;
    const double value = first_kind(order, __builtin_fabs(x));
    return order % 2 == 1 && __builtin_signbit(x) ? -value : value;
}

double __rh_yn(int order, double x) {
    if (order < 0 || x < 0)
        return NOT_A_NUMBER;
    const double size = __builtin_fabs(x);
    if (order < 2)
        return low_order(order, size).y;
    return climb(order, size, low_order(0, size).y, low_order(1, size).y);
}

// I of order 0 or 1, for x that is not negative.
static double modified(int order, double x) {
    double term = 1;
    double sum = 1;
    if (x < ASYMPTOTIC_FROM) {
        for (int k = 1; term > sum * 0x1p-56; k++) {
            term *= x * x / (4 * k * (k + order));
            sum += term;
        }
        return order == 0 ? sum : sum * x / 2;
    }
    for (int k = 1; k < ASYMPTOTIC_TERMS; k++) {
        term *= -hankel_ratio(order, k, x);
        sum += term;
    }
    // Two halves, since exp(x) overflows before the result does.
    const double half = __rh_exp(x / 2);
    return half == INFINITE ? half : half * (sum / __builtin_sqrt(2 * PI * x)) * half;
}

// clang-format off
double __rh_j0(double x) { return __rh_jn(0, x); }
double __rh_j1(double x) { return __rh_jn(1, x); }
double __rh_y0(double x) { return __rh_yn(0, x); }
double __rh_y1(double x) { return __rh_yn(1, x); }
double __rh_cyl_bessel_i0(double x) { return modified(0, __builtin_fabs(x)); }
double __rh_cyl_bessel_i1(double x) { return __builtin_copysign(modified(1, __builtin_fabs(x)), x); }
float __rh_jnf(int order, float x) { return (float)__rh_jn(order, (double)x); }
float __rh_ynf(int order, float x) { return (float)__rh_yn(order, (double)x); }
// clang-format on

THROUGH_DOUBLE(j0)
THROUGH_DOUBLE(j1)
THROUGH_DOUBLE(y0)
THROUGH_DOUBLE(y1)
THROUGH_DOUBLE(cyl_bessel_i0)
THROUGH_DOUBLE(cyl_bessel_i1)
