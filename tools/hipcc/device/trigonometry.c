// Sines, cosines and tangents.
#include "angle.h"

static inline angle reduce(real x) {
#if defined(SINGLE)
    if (!RARELY(size_of(x) > LARGEST_PLAIN_ANGLE))
        return reduce_plain_angle(x);
    const wide_angle wide = __rh_reduce_angle((double)x);
    const float rest = (float)wide.rest;
    return (angle){{rest, (float)(wide.rest - (double)rest)}, wide.quadrant};
#else
    const wide_angle wide = __rh_reduce_angle(x);
    return (angle){{wide.rest, wide.tail}, wide.quadrant};
#endif
}

// Of pi * x. The reduction is exact.
static inline angle reduce_half_turns(real x) {
    // Dropping whole turns brings a large x into the range of nearest_to.
    const real within_range = RARELY(size_of(x) > (real)0x1p20) ? x - 2 * truncated(x * HALF) : x;
    const whole quadrants = nearest_to(within_range, 2);
    const real rest = within_range - quadrants.value * HALF;
    return (angle){scaled_pair(rest, (pair){PI, PI_TAIL}), (uint32_t)quadrants.integer};
}

static inline real sine_of(angle reduced, uint32_t more_quadrants) {
    const uint32_t quadrant = reduced.quadrant + more_quadrants;
    const real r = reduced.rest.head;
    const real tail = reduced.rest.tail;
    const real square = r * r;
    // (sin(r) - r) / r^3 and (cos(r) - 1) / r^2, to pi / 4
    const real odd =
        POLYNOMIAL(square, (-0.00019516995F, 0.008332184F, -0.16666655F),
                   (1.5894951887913944e-10, -2.5050727262607093e-08, 2.755731350160554e-06,
                    -0.0001984126982928101, 0.008333333333321787, -0.1666666666666663));
    const real even =
        POLYNOMIAL(square, (2.4431802e-05F, -0.0013887307F, 0.041666646F, -0.5F),
                   (-1.1358401067270775e-11, 2.087569998103691e-09, -2.7557314187319947e-07,
                    2.480158728893531e-05, -0.0013888888888873292, 0.041666666666666595, -0.5));
    // Neighbouring threads need both, so a branch would only add to the work.
    const real sine = (odd * square * r + tail) + r;
    const real cosine = (even * r - tail) * r + 1;
    const real value = quadrant & 1 ? cosine : sine;
    return real_of(bits_of(value) ^ (real_bits)((quadrant & 2) << 30) << LOW_BITS);
}

static inline real odd_at_zero(real x, real value) {
    return x == 0 ? x : value;
}

real NAME(sin)(real x) {
    return odd_at_zero(x, sine_of(reduce(x), 0));
}

real NAME(cos)(real x) {
    return sine_of(reduce(x), 1);
}

void NAME(sincos)(real x, real *sine, real *cosine) {
    const angle reduced = reduce(x);
    *sine = odd_at_zero(x, sine_of(reduced, 0));
    *cosine = sine_of(reduced, 1);
}

real NAME(sinpi)(real x) {
    const real sine = sine_of(reduce_half_turns(x), 0);
    return sine == 0 ? with_sign_of(sine, x) : sine;
}

real NAME(cospi)(real x) {
    return sine_of(reduce_half_turns(x), 1) + 0; // Its zeros are all positive.
}

real NAME(tan)(real x) {
    const angle reduced = reduce(x);
    const real r = reduced.rest.head;
    const real square = r * r;
    // (tan(r) - r) / r^3, to pi / 4
    const real curve = POLYNOMIAL(
        square, (0.009506512F, 0.0029171333F, 0.02455547F, 0.053376425F, 0.13339218F, 0.3333314F),
        (2.1423790229321356e-05, -4.721212124347533e-05, 9.378796939938176e-05,
         -3.1114240057688545e-05, 0.00013988807180506055, 0.0002207428805178471,
         0.0005956217615371553, 0.001454625066458844, 0.0035923110475467417, 0.008863216718445626,
         0.021869489783414294, 0.05396825391935752, 0.13333333333429995, 0.33333333333332665));
    const real tail = reduced.rest.tail * square + reduced.rest.tail;
    const pair tangent = exact_sum(r, curve * square * r + tail);
    const real inverse = NAME(plain_reciprocal)(-tangent.head);
    const real miss = inverse * tangent.tail + fused(inverse, tangent.head, 1);
    return reduced.quadrant & 1 ? inverse * miss + inverse : odd_at_zero(x, tangent.head);
}
