// Sines and cosines of floats, and of multiples of pi, for both targets.
#include "common.h"

// Up to here three floats hold enough of pi / 2.
#define LARGEST_PLAIN_ANGLE 0x1p15F

// A whole number of right angles, of which only the low two bits count, and at most half of one.
typedef struct {
    uint32_t quadrant;
    float rest;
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
    return (angle){bits_of_float((float)quadrant + ROUNDER), (float)(rest * (PI / 2))};
}

static inline angle reduce(float x) {
    if (__builtin_expect(__builtin_fabsf(x) > LARGEST_PLAIN_ANGLE, 0))
        return reduce_large(x);
    const float shifted = x * (float)(2 / PI) + ROUNDER;
    const float whole = shifted - ROUNDER;
    float rest = __builtin_fmaf(whole, -0x1.921fb6p+0F, x);
    rest = __builtin_fmaf(whole, 0x1.777a5cp-25F, rest);
    rest = __builtin_fmaf(whole, 0x1.ee59dap-50F, rest);
    return (angle){bits_of_float(shifted), rest};
}

static inline float sine_of(uint32_t quadrant, float r) {
    const float square = r * r;
    const float sine =
        POLYNOMIAL(square, 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6) * square * r + r;
    const float cosine =
        POLYNOMIAL(square, -1.0F / 3628800, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1);
    return float_of_bits(bits_of_float(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 30);
}

float __rh_sinf(float x) {
    const angle reduced = reduce(x);
    const float sine = sine_of(reduced.quadrant, reduced.rest);
    return x == 0 ? x : sine;
}

float __rh_cosf(float x) {
    const angle reduced = reduce(x);
    return sine_of(reduced.quadrant + 1, reduced.rest);
}

// sin(pi * x + quadrants * pi / 2). The reduction is exact.
static double sine_of_half_turns(double x, uint32_t quadrants) {
    const double within_turn = x - 2 * __builtin_rint(x * 0.5);
    const double shifted = 2 * within_turn + 0x1.8p52;
    const double rest = within_turn - (shifted - 0x1.8p52) / 2;
    const double radians = __builtin_fma(rest, PI, rest * 1.2246467991473532e-16);
    const uint32_t quadrant = (uint32_t)bits_of_double(shifted) + quadrants;
    const double value = quadrant & 1 ? __rh_cos(radians) : __rh_sin(radians);
    return quadrant & 2 ? 0 - value : value;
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
