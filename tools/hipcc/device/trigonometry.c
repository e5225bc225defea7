// Sines and cosines, for both targets.
#include "common.h"

// Up to here three floats, or three doubles, hold enough of pi / 2.
#define LARGEST_PLAIN_FLOAT 0x1p15F
#define LARGEST_PLAIN_DOUBLE 0x1p30

// A whole number of right angles, of which only the low two bits count, and at most half of one.
typedef struct {
    uint32_t quadrant;
    float rest;
    float tail; // What rounding the rest lost.
} angle;

// Each piece of 2 / pi has 28 bits, so its product with a float is exact, and whole turns
// can be dropped from it with no loss.
static inline angle reduce_large(float x) {
    const double pieces[] = {0x1.45f306cp-1,   0x1.c9c882ap-29, 0x1.4fe13a8p-59, 0x1.f47d4dp-86,
                             0x1.bb81b6cp-113, 0x1.4acc9ep-143, 0x1.0e4107cp-170};
    double quadrant = 0;
    double rest = 0;
#pragma unroll
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++) {
        const double product = (double)x * pieces[i];
        rest += product - 4 * __builtin_rint(product * 0.25);
        quadrant += __builtin_rint(rest);
        rest -= __builtin_rint(rest);
    }
    rest *= PI / 2;
    return (angle){bits_of_float((float)quadrant + ROUNDER), (float)rest,
                   (float)(rest - (double)(float)rest)};
}

static inline angle reduce(float x) {
    if (__builtin_expect(__builtin_fabsf(x) > LARGEST_PLAIN_FLOAT, 0))
        return reduce_large(x);
    const float shifted = x * (float)(2 / PI) + ROUNDER;
    const float whole = shifted - ROUNDER;
    const float rough = __builtin_fmaf(whole, -0x1.921fb6p+0F, x);
    const float rest = __builtin_fmaf(whole, 0x1.777a5cp-25F, rough);
    const float lost = __builtin_fmaf(whole, 0x1.777a5cp-25F, rough - rest);
    return (angle){bits_of_float(shifted), rest, __builtin_fmaf(whole, 0x1.ee59dap-50F, lost)};
}

static inline float sine_of(angle reduced, uint32_t more_quadrants) {
    const uint32_t quadrant = reduced.quadrant + more_quadrants;
    const float r = reduced.rest;
    const float square = r * r;
    const float odd =
        POLYNOMIAL(square, 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6) * square;
    const float even =
        POLYNOMIAL(square, -1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F);
    const float value =
        quadrant & 1 ? (even * r - reduced.tail) * r + 1 : (odd * r + reduced.tail) + r;
    return float_of_bits(bits_of_float(value) ^ (quadrant & 2) << 30);
}

float __rh_sinf(float x) {
    const float sine = sine_of(reduce(x), 0);
    return x == 0 ? x : sine;
}

float __rh_cosf(float x) {
    return sine_of(reduce(x), 1);
}

static inline double double_sine_of(uint32_t quadrant, double r) {
    const double square = r * r;
    const double odd =
        POLYNOMIAL(square, 1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800,
                   -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6);
    const double cosine =
        POLYNOMIAL(square, 1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600,
                   -1.0 / 3628800, 1.0 / 40320, -1.0 / 720, 1.0 / 24, -0.5, 1);
    const double value = quadrant & 1 ? cosine : odd * square * r + r;
    return quadrant & 2 ? 0 - value : value;
}

static inline double wave(double x, bool cosine) {
    if (__builtin_expect(__builtin_fabs(x) > LARGEST_PLAIN_DOUBLE, 0))
        return __rh_wave_of_large(x, cosine);
    const double shifted = x * (2 / PI) + DOUBLE_ROUNDER;
    const double whole = shifted - DOUBLE_ROUNDER;
    double rest = __builtin_fma(whole, -0x1.921fb54442d18p+0, x);
    rest = __builtin_fma(whole, -0x1.1a62633145c07p-54, rest);
    rest = __builtin_fma(whole, 0x1.f1976b7ed8fbcp-110, rest);
    return double_sine_of((uint32_t)bits_of_double(shifted) + cosine, rest);
}

double __rh_sin(double x) {
    const double sine = wave(x, false);
    return x == 0 ? x : sine;
}

double __rh_cos(double x) {
    return wave(x, true);
}

// sin(pi * x + quadrants * pi / 2). The reduction is exact.
static double sine_of_half_turns(double x, uint32_t quadrants) {
    const double within_turn = x - 2 * __builtin_rint(x * 0.5);
    const double shifted = 2 * within_turn + DOUBLE_ROUNDER;
    const double rest = within_turn - (shifted - DOUBLE_ROUNDER) / 2;
    const double radians = __builtin_fma(rest, PI, rest * 1.2246467991473532e-16);
    return double_sine_of((uint32_t)bits_of_double(shifted) + quadrants, radians);
}

double __rh_sinpi(double x) {
    const double sine = sine_of_half_turns(x, 0);
    return sine == 0 ? __builtin_copysign(0, x) : sine;
}

double __rh_cospi(double x) {
    return sine_of_half_turns(x, 1);
}

THROUGH_DOUBLE(sinpi)
THROUGH_DOUBLE(cospi)
