// Logarithms, and the inverse hyperbolic functions that they give.
#include "logarithm.h"

// ln(1 + f) - f, for an offset.
static inline real correction_of(real f) {
#if defined(SINGLE)
    // (ln(1 + f) - f) / f^2
    return HORNER(f, 0.0697161147F, -0.114797338F, 0.116854199F, -0.124256873F, 0.142490576F,
                  -0.166678023F, 0.200007157F, -0.24999997F, 0.333333312F, -0.5F) *
           f * f;
#else
    const real s = NAME(plain_quotient)(f, 2 + f);
    const real square = s * s;
    return s * (square * (square * atanh_curve(square) + 2.0 / 3) - f);
#endif
}

// `result` for a positive finite x, and what a logarithm gives for any other.
static inline real within_domain(real x, real result) {
    const real edge = x == 0 ? -INFINITE : x * INFINITE + INFINITE;
    return bits_of(x) - 1 < bits_of(INFINITE) - 1 ? result : edge;
}

static inline real natural(logarithm parts, real correction) {
    return parts.power * LN_2 + (parts.offset + (parts.power * LN_2_TAIL + correction));
}

real NAME(log)(real x) {
    const logarithm parts = split_logarithm(x);
    return within_domain(x, natural(parts, correction_of(parts.offset)));
}

// In another base, given its logarithms of e and of 2. The head of the last ends in zeros.
static inline real in_base(real x, pair of_e, pair of_2) {
    const logarithm parts = split_logarithm(x);
    const real tails =
        parts.offset * of_e.tail + (of_2.tail != 0 ? parts.power * of_2.tail : -(real)0);
    const real small = correction_of(parts.offset) * of_e.head + tails;
    return within_domain(x, parts.power * of_2.head + fused(parts.offset, of_e.head, small));
}

real NAME(log2)(real x) {
    return in_base(x, (pair){LOG2_E, LOG2_E_TAIL}, alone(1));
}

real NAME(log10)(real x) {
    return in_base(x,
                   (pair){EITHER(0x1.bcb7b2p-2F, 0x1.bcb7b1526e50ep-2),
                          EITHER(-0x1.5b235ep-27F, 0x1.95355baaafad3p-57)},
                   (pair){EITHER(0x1.344p-2F, 0x1.34413509p-2),
                          EITHER(0x1.3509f8p-18F, 0x1.ef3fde623e256p-35)});
}

// ln((1 + x) * 2^doublings)
static inline real logarithm_of_one_plus(real x, int32_t doublings) {
    const real sum = 1 + x;
    logarithm parts = split_lifted_logarithm(sum, -doublings);
    // Near 0, x is the offset itself. Elsewhere the sum has lost a little of it.
    const bool near = size_of(x) < (real)0.25;
    parts.offset = near ? x : parts.offset;
    const real lost = near ? 0 : x - (sum - 1);
    const real correction = lost * NAME(plain_reciprocal)(sum) + correction_of(parts.offset);
    return within_domain(sum, natural(parts, correction));
}

real NAME(log1p)(real x) {
    return with_sign_of(logarithm_of_one_plus(x, 0), x);
}

// Past this, 1 is lost beside x, whose square may overflow.
#define HUGE_FROM ((real)0x1p60)

real NAME(asinh)(real x) {
    const real size = size_of(x);
    const real excess = NAME(plain_quotient)(size, 1 + square_root(x * x + 1));
    const bool huge = size > HUGE_FROM;
    return with_sign_of(logarithm_of_one_plus(huge ? size : size * excess + size, huge), x);
}

real NAME(acosh)(real x) {
    const real above = x - 1;
    const real ordinary = x < 1 ? NOT_A_NUMBER : above + square_root(above * above + 2 * above);
    const bool huge = x > HUGE_FROM;
    return logarithm_of_one_plus(huge ? x : ordinary, huge);
}

real NAME(atanh)(real x) {
    const real size = size_of(x);
    const real ratio = 2 * size * NAME(plain_quotient)(size, 1 - size) + 2 * size;
    const real edge = size == 1 ? INFINITE : NOT_A_NUMBER;
    return with_sign_of(size < 1 ? logarithm_of_one_plus(ratio, 0) * HALF : edge, x);
}
