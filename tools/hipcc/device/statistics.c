// The error functions, the normal distribution, and their inverses.
#include "exponential.h"

#define HALF_SQRT_PI ((real)0.88622692545275801365)
#define SQRT_HALF ((real)0.70710678118654752440)

// Past this, e^(x * x) and its reciprocal are out of range.
#define OUT_OF_RANGE_FROM 64

// e^(size^2) erfc(size), for a size that is not huge.
static inline real scaled_tail(real size) {
    const real knee = EITHER(2, 4);
    const real q = 2 * size * NAME(plain_reciprocal)(size + knee) - 1;
    // (1 + 2 size) times the result, less 1. As q goes from -1 to 1, size goes from 0 to infinity.
    const real excess =
        POLYNOMIAL(q,
                   (6.0227016e-05F, 0.00015994252F, -0.0003492557F, -0.0013932711F, 0.0012087247F,
                    0.008686635F, -0.008015158F, -0.0542108F, 0.16404878F, -0.16603132F,
                    -0.09276373F, 0.2769784F),
                   (8.952321285978783e-10, 1.5807013306964123e-09, -1.2140070458127365e-08,
                    -1.641041635514009e-08, 1.0582185165237815e-07, 7.124760398337471e-08,
                    -8.203591528608113e-07, 2.978829164936676e-07, 5.705949770785742e-06,
                    -1.1224988593059216e-05, -2.4397367240151006e-05, 0.00015062303346695166,
                    -0.00019925729000259601, -0.0007577736837309215, 0.005031970102286845,
                    -0.016197733986879657, 0.037167515521487116, -0.06633036581955534,
                    0.0937328349995017, -0.10103906603592193, 0.06809705425465426,
                    0.015379652102612298, -0.13962111684056214, 0.23299511862555253));
    const real inverse = NAME(plain_reciprocal)(2 * size + 1);
    const real guess = excess * inverse + inverse;
    return ((fused(-2 * guess, size, 1) - guess) + excess) * inverse + guess;
}

// erfc(size), with the square of that size given in full.
static inline real tail_of(real size, pair square) {
    return times_exponential(scaled_tail(size), (pair){-square.head, -square.tail});
}

real NAME(erfc)(real x) {
    const real size = at_most(size_of(x), OUT_OF_RANGE_FROM);
    const real tail = tail_of(size, exact_product(size, size));
    return x < 0 ? 2 - tail : tail;
}

real NAME(erfcx)(real x) {
    if (RARELY(x > (real)0x1p32))
        return (HALF / HALF_SQRT_PI) / x;
    const real size = x < -OUT_OF_RANGE_FROM ? OUT_OF_RANGE_FROM : size_of(x);
    const real scaled = scaled_tail(size);
    return x < 0 ? times_exponential(2, exact_product(size, size)) - scaled : scaled;
}

real NAME(normcdf)(real x) {
    const real size = at_most(size_of(x), OUT_OF_RANGE_FROM);
    const real tail = HALF * tail_of(size * SQRT_HALF, exact_product(size, size * HALF));
    return x > 0 ? 1 - tail : tail;
}

real NAME(erf)(real x) {
    const real size = size_of(x);
    // (erf(x) - x) / x, to 1
    const real curve =
        POLYNOMIAL(x * x,
                   (7.87587506e-05F, -0.000801686429F, 0.00518908742F, -0.026854212F, 0.112835947F,
                    -0.376126267F, 0.128379166F),
                   (-7.768446855702143e-10, 1.3704606101957377e-08, -1.6204709880924756e-07,
                    1.6446901364360986e-06, -1.4924691536245195e-05, 0.00012055292354276839,
                    -0.0008548325882063881, 0.005223977604943622, -0.026866170642932553,
                    0.11283791670942665, -0.3761263890318346, 0.12837916709551256));
    // log2(erfc(size)) for a float and its ln for a double, from 1 to where the result rounds to 1
    const real depth =
        POLYNOMIAL(at_most(size, EITHER(4, 6)) - 1,
                   (2.36191023e-06F, -4.7552428e-05F, 0.000462008034F, -0.0029637298F,
                    0.0145392037F, -0.0599811144F, -1.21634303F, -3.80722561F, -2.66841669F),
                   (-4.920567673069651e-12, 1.2056782251966746e-10, -1.3315757358506645e-09,
                    8.593252351651832e-09, -3.368631986970501e-08, 5.8831039058087907e-08,
                    2.0316809779348796e-07, -2.1295210059725844e-06, 9.668752243767897e-06,
                    -2.7196878110987737e-05, 2.629511053918619e-05, 0.00023731693916477706,
                    -0.0019779013607854334, 0.010033825206742458, -0.041561098028333285,
                    -0.8431072563592015, -2.638967514234782, -1.8496055099332482));
    const real tail = EITHER(__rh_fast_exp2f, __rh_exp)(depth);
    return with_sign_of(size < 1 ? curve * size + size : 1 - tail, x);
}

// Solves ln(erfc(x)) = ln(tail) by Halley's method: in logarithms the curve is nearly a parabola.
APART real __rare_invert_tail(real tail) {
    if (!(tail > 0))
        return tail == 0 ? INFINITE : NOT_A_NUMBER;
    const real depth = -NAME(log)(tail);
    real x = square_root(depth - HALF * NAME(log)(PI * depth));
    // Each step triples the digits, and the guess has three.
    for (int i = 0; i < EITHER(1, 2); i++) {
        const real scaled = scaled_tail(x);
        const real miss = NAME(log)(scaled) + fused(-x, x, depth);
        const real step = miss * scaled * HALF_SQRT_PI;
        x += step / (1 + miss * HALF - x * step);
    }
    return x;
}

// erfinv(y), given too 1 - |y| and 1 - y^2, which the caller can find with no loss.
static inline real invert(real y, real tail, real closeness) {
    // A normal distribution comes here once in a thousand times.
    if (RARELY(!(closeness > (real)0x1p-9)))
        return with_sign_of(__rare_invert_tail(tail), y);
    // erfinv(y) / y - 1, as log2(1 - y^2) goes from -9 to 0
    const real depth = EITHER(__rh_fast_log2f, __rh_log2)(closeness);
    return y * POLYNOMIAL(EITHER(depth, depth + 4.5),
                          (1.6310132e-11F, 9.066728e-10F, 2.0581389e-08F, 2.2545797e-07F,
                           8.1157003e-07F, -5.9834288e-06F, -2.7269154e-05F, 0.0007797018F,
                           0.0055498527F, -0.16081946F, -0.11377307F),
                          (-7.430967719159366e-25, -4.439245144641662e-25, 1.629821253384395e-22,
                           7.77263871304369e-22, -1.4798482773640686e-20, -1.797104066777312e-19,
                           5.784544483032294e-20, 1.8733338355609404e-17, 1.6632376473395074e-16,
                           -4.58821600749814e-16, -2.2480964529916833e-14, -1.6207503096579127e-13,
                           9.44510188617842e-13, 2.7000353254685464e-11, 1.5416830004038523e-10,
                           -1.5374111970894597e-09, -3.265839325015543e-08, -1.5336021433212085e-07,
                           2.213540188271742e-06, 4.319818401191619e-05, 0.00024812589267352817,
                           -0.002892644575378245, -0.16651374345363673, 0.652252388796824)) +
           y;
}

real NAME(erfinv)(real y) {
    return with_sign_of(invert(y, 1 - size_of(y), fused(-y, y, 1)), y);
}

real NAME(erfcinv)(real y) {
    return invert(1 - y, y < 1 ? y : 2 - y, y * (2 - y));
}

real NAME(normcdfinv)(real p) {
    return 0 - 2 * SQRT_HALF * NAME(erfcinv)(2 * p);
}
