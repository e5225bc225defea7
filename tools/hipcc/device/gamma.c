// The gamma function and its logarithm.
#include "logarithm.h"

#define STIRLING_FROM 6

// ln(gamma(size)) by Stirling's series, with an infinite head where that overflows.
static inline pair stirling(real size) {
    const real inverse = NAME(plain_reciprocal)(size);
    // The series' terms in 1 / size, times size
    const real series =
        POLYNOMIAL(inverse * inverse, (-0.0027509003F, 0.08333315F),
                   (0.004192196467033106, -0.0018353914138321385, 0.0008401103235294039,
                    -0.0005952201507990324, 0.0007936506918820964, -0.002777777777522336,
                    0.08333333333333315));
    const real constant = (real)0.41893853320467274178; // (ln(2 pi) - 1) / 2
    const pair ln = precise_logarithm(size);
    const pair product = scaled_pair(size - HALF, (pair){ln.head - 1, ln.tail});
    if (size == INFINITE || product.head == INFINITE)
        return alone(INFINITE);
    return exact_sum(product.head, product.tail + (series * inverse + constant));
}

// gamma(x) = steps / (1 + excess), or with the steps below the line for x under a half.
typedef struct {
    real steps;
    real excess;
} small_gamma;

static inline small_gamma split_gamma(real x) {
    real steps = 1;
    real t = x - 1; // It stays exact, since the logarithm is zero where t is 0 or 1.
    while (x < HALF) {
        steps *= x;
        t = x++;
    }
    while (x >= 2 + HALF) {
        steps *= --x;
        t = x - 1;
    }
    // (1 / gamma(1 + t) - 1) / (t (1 - t)), for t from -0.5 to 1.5
    const real curve =
        POLYNOMIAL(t - HALF,
                   (1.3257574e-05F, -3.0868046e-05F, -0.00014774918F, 0.0011085267F, -0.002158752F,
                    -0.006338349F, 0.041615903F, -0.05255088F, -0.16469812F, 0.51351666F),
                   (7.141654743903378e-12, -7.365407233031859e-11, 2.7170855987044685e-10,
                    9.103910100667315e-10, -1.703778759885584e-08, 8.936671716721503e-08,
                    -6.220044255099823e-08, -2.1338646377039313e-06, 1.3881254844242893e-05,
                    -2.5888669493999966e-05, -0.0001488873068323919, 0.0011042580866962217,
                    -0.0021579532693214096, -0.006336833305043911, 0.041615681051209406,
                    -0.05255106857397928, -0.16469810578113242, 0.5135166683820503));
    return (small_gamma){steps, fused(-t, t, t) * curve};
}

// gamma(x) gamma(-x) is pi over this.
static inline real reflector(real x) {
    return -x * NAME(sinpi)(x);
}

static inline bool is_pole(real x) {
    return x < 0 && x == truncated(x);
}

real NAME(tgamma)(real x) {
    if (RARELY(is_pole(x)))
        return NOT_A_NUMBER;
    if (size_of(x) >= STIRLING_FROM) {
        const pair ln = stirling(size_of(x));
        const real sign = x < 0 ? -1 : 1;
        return times_exponential(x < 0 ? PI / reflector(x) : 1,
                                 (pair){sign * ln.head, sign * ln.tail});
    }
    const small_gamma parts = split_gamma(x);
    const bool below = x < HALF;
    const real divisor = below ? parts.steps : 1;
    return with_sign_of((below ? 1 : parts.steps) / (divisor * parts.excess + divisor),
                        parts.steps);
}

real NAME(lgamma)(real x) {
    if (RARELY(is_pole(x)))
        return INFINITE;
    if (size_of(x) >= STIRLING_FROM) {
        const real ln = stirling(size_of(x)).head;
        return x < 0 ? NAME(log)(PI / size_of(reflector(x))) - ln : ln;
    }
    const small_gamma parts = split_gamma(x);
    const real of_steps = NAME(log)(size_of(parts.steps));
    return (x < HALF ? -of_steps : of_steps) - NAME(log1p)(parts.excess);
}
