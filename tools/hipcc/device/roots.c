// Cube roots and the hypotenuse.
#include "real.h"

// The size of x is unit * 8^power, and `inverse` is the reciprocal cube root of the unit, to a
// little over half of a real's digits.
typedef struct {
    real unit;
    real inverse;
    int32_t power;
} cube_root;

static inline cube_root split_cube_root(real x) {
    // The residues of small numbers would be subnormal.
    const int32_t lift = EITHER(20, 60);
    const bool tiny = size_of(x) < LEAST_NORMAL * two_to(lift + lift);
    const real size = tiny ? size_of(x) * two_to(3 * lift) : size_of(x);
#if defined(SINGLE)
    return (cube_root){size, __rh_fast_exp2f(__rh_fast_log2f(size) * (-1.0F / 3)),
                       tiny ? -lift : 0};
#else
    const int32_t third = exponent_of(size) / 3;
    const real unit = real_of(bits_of(size) - ((real_bits)(3 * third) << FRACTION_BITS));
    const real guess = (real)__rh_fast_exp2f(__rh_fast_log2f((float)unit) * (-1.0F / 3));
    const real miss = 1 - unit * guess * (guess * guess);
    return (cube_root){unit, guess * (1.0 / 3) * miss + guess, tiny ? third - lift : third};
#endif
}

// Each ends with a step of Newton's method.
real NAME(cbrt)(real x) {
    const cube_root parts = split_cube_root(x);
    const real slope = parts.inverse * parts.inverse;
    const real guess = parts.unit * slope;
    const real root = fused(-guess * guess, guess, parts.unit) * (slope * ((real)1 / 3)) + guess;
    return is_positive_and_finite(size_of(x)) ? with_sign_of(root * two_to(parts.power), x) : x;
}

real NAME(rcbrt)(real x) {
    const cube_root parts = split_cube_root(x);
    const real guess = parts.inverse;
    const real root =
        fused(-parts.unit * guess, guess * guess, 1) * (guess * ((real)1 / 3)) + guess;
    const real edge = x == 0 ? INFINITE : x == x ? 0 : x;
    return with_sign_of(is_positive_and_finite(size_of(x)) ? root * two_to(-parts.power) : edge, x);
}

// x^2 + y^2 = sum * 4^power
typedef struct {
    real sum;
    int32_t power;
    bool infinite;
} squares;

static inline squares add_squares(real x, real y) {
    const bool x_leads = size_of(x) > size_of(y);
    const real larger = size_of(x_leads ? x : y);
    const real smaller = size_of(x_leads ? y : x);
    // Near its exponent, and that of a normal number whichever its sign.
    const int32_t power = ((exponent_of(larger) + BIAS) & ~3) - (BIAS - 1);
    const real a = larger * two_to(-power);
    const real b = smaller * two_to(-power);
    return (squares){a * a + b * b, power, larger == INFINITE || smaller == INFINITE};
}

real NAME(hypot)(real x, real y) {
    const squares parts = add_squares(x, y);
    return parts.infinite ? INFINITE : square_root(parts.sum) * two_to(parts.power);
}

real NAME(rhypot)(real x, real y) {
    const squares parts = add_squares(x, y);
    const real guess = NAME(rsqrt)(parts.sum);
    const pair root = exact_product(parts.sum, guess);
    const real miss = fused(-root.head, guess, 1) - root.tail * guess;
    const real inverse = (HALF * guess * miss + guess) * two_to(-parts.power);
    return parts.infinite ? 0 : parts.sum == 0 ? INFINITE : inverse;
}
