// The inverse trigonometric functions.
#include "real.h"

// Past a half, asin(size) = pi / 2 - 2 asin(sqrt((1 - size) / 2)), which brings it below a half.
static inline pair folded_arcsine(real size) {
    const bool folded = size > HALF;
    const real square = folded ? HALF - HALF * size : size * size;
    const real sine = folded ? square_root(square) : size;
    // (asin(s) - s) / s^3, to a half
    return (pair){
        sine,
        sine * square *
            POLYNOMIAL(square, (0.042208966F, 0.024153648F, 0.04547577F, 0.074952535F, 0.16666754F),
                       (0.031955422379762635, -0.016288841996711396, 0.01957053771056017,
                        0.006512093788852133, 0.012172991385158916, 0.01388464222659777,
                        0.01735976672832825, 0.022371753806106565, 0.030381959320038725,
                        0.04464285682372983, 0.07500000000342798, 0.16666666666665383))};
}

// quadrants * pi / 2 + times * arc
static inline real turned(real quadrants, real times, pair arc) {
    return (times * arc.head + quadrants * (PI / 2)) +
           (times * arc.tail + quadrants * (PI_TAIL / 2));
}

real NAME(asin)(real x) {
    const real size = size_of(x);
    const pair arc = folded_arcsine(size);
    return with_sign_of(size > HALF ? turned(1, -2, arc) : arc.head + arc.tail, x);
}

real NAME(acos)(real x) {
    const real size = size_of(x);
    const real quadrants = size > HALF ? (x > 0 ? 0 : 2) : 1;
    const real times = size > HALF ? 2 : -1;
    return turned(quadrants, x < 0 ? -times : times, folded_arcsine(size));
}

// For a slope up to 1.
static inline pair low_arctangent(real slope) {
    const real square = slope * slope;
    // (atan(s) - s) / s^3
    return (pair){
        slope, slope * square *
                   POLYNOMIAL(square,
                              (0.0029187002F, -0.016360223F, 0.04319988F, -0.075512595F,
                               0.10665595F, -0.14210965F, 0.19993764F, -0.33333153F),
                              (-2.0230028746996023e-05, 0.00022274995458259424,
                               -0.0011628726345741596, 0.00385274994648311, -0.009178633843353198,
                               0.016970158225487097, -0.025818966606875653, 0.03406188168181341,
                               -0.040922928659489814, 0.04673794449740589, -0.05239179405056703,
                               0.05877293664810159, -0.0666585757783381, 0.07692212527555756,
                               -0.09090901194114975, 0.11111110675903656, -0.14285714271212832,
                               0.19999999999752183, -0.3333333333333183))};
}

real NAME(atan)(real x) {
    const real size = size_of(x);
    const bool steep = size > 1;
    const real inverse = NAME(plain_reciprocal)(at_most(size, (real)0x1p64));
    const pair arc = low_arctangent(steep ? inverse : size);
    return with_sign_of(steep ? turned(1, -1, arc) : arc.head + arc.tail, x);
}

real NAME(atan2)(real y, real x) {
    const real rise = size_of(y);
    const real run = size_of(x);
    const bool steep = rise > run;
    const bool backward = __builtin_signbit(x);
    // Two zeros and two infinities have no quotient.
    const real slope =
        rise == run ? (run == 0 ? 0 : 1) : (steep ? run : rise) / (steep ? rise : run);
    const real quadrants = steep ? 1 : backward ? 2 : 0;
    return with_sign_of(turned(quadrants, steep == backward ? 1 : -1, low_arctangent(slope)), y);
}
