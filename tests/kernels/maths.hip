// The maths library against the host's long double functions, over each domain and at its edges.
#include "kernels/device.h"

#include <cmath>
#include <limits>
#include <random>
#include <xmmintrin.h>

using exact = long double;

constexpr exact pi = 3.141592653589793238462643383279502884L;
constexpr int samples = 4096;

static exact exact_sinpi(exact x) {
    const exact within_turn = remainderl(x, 2);
    return sinl(
        pi * (fabsl(within_turn) <= 0.5L ? within_turn : copysignl(1, within_turn) - within_turn));
}

// Solves a monotonic function for a root from 0 to 30.
static exact invert(exact (*function)(exact), exact value) {
    exact low = 1e-330L;
    exact high = 30;
    const bool rising = function(high) > function(low);
    for (int i = 0; i < 78; i++) {
        const exact middle = sqrtl(low * high);
        ((function(middle) < value) == rising ? low : high) = middle;
    }
    return low;
}

static exact exact_erfcinv(exact y) {
    if (!(y > 0 && y < 2))
        return y == 0 || y == 2 ? (1 - y) * INFINITY : NAN;
    const exact tail = fminl(y, 2 - y);
    return y == 1 ? 0
                  : copysignl(tail < 0.5L ? invert(erfcl, tail) : invert(erfl, 1 - tail), 1 - y);
}

static exact exact_erfinv(exact y) {
    return fabsl(y) < 0.5L && y != 0 ? copysignl(invert(erfl, fabsl(y)), y) : exact_erfcinv(1 - y);
}

static exact exact_erfcx(exact x) {
    if (x > 100) {
        const exact s = 0.5L / x / x;
        return (1 - s * (1 - 3 * s * (1 - 5 * s * (1 - 7 * s)))) / (x * sqrtl(pi));
    }
    return x < -100 ? INFINITY : expl(x * x) * erfcl(x) * (1 + fmal(x, x, -x * x));
}

static exact exact_bessel_i(int order, exact x) {
    const exact value = fabsl(x) > 1000 ? INFINITY : std::cyl_bessel_il(order, fabsl(x));
    return order == 1 ? copysignl(value, x) : value;
}

// X(name, call, reference, most ULPs in float and in double, range of most samples).
// A negative count of ULPs is measured at 1, for a function that swings through zero.
// clang-format off
#define FUNCTIONS(X)                                                                              \
    X(acos, acos(x), acosl(x), 2, 2, 1)                                                           \
    X(acosh, acosh(x), acoshl(x), 4, 3, 20)                                                       \
    X(asin, asin(x), asinl(x), 2.4, 2.4, 1)                                                       \
    X(asinh, asinh(x), asinhl(x), 3, 3, 20)                                                       \
    X(atan, atan(x), atanl(x), 2, 2, 10)                                                          \
    X(atan2, atan2(x, y), atan2l(x, y), 3, 2, 10)                                                 \
    X(atanh, atanh(x), atanhl(x), 3, 2, 1)                                                        \
    X(cbrt, cbrt(x), cbrtl(x), 1, 1, 100)                                                         \
    X(cos, cos(x), cosl(x), 1.4, 1.4, 40000)                                                      \
    X(cosh, cosh(x), coshl(x), 2, 1.4, 90)                                                        \
    X(cospi, BOTH(cospi, x), exact_sinpi(0.5L - fabsl(remainderl(x, 2))), 1.4, 1.4, 10)           \
    X(i0, BOTH(cyl_bessel_i0, x), exact_bessel_i(0, x), 6, 6, 30)                                 \
    X(i1, BOTH(cyl_bessel_i1, x), exact_bessel_i(1, x), 6, 6, 30)                                 \
    X(erf, erf(x), erfl(x), 2, 2.4, 4.5)                                                          \
    X(erfc, erfc(x), erfcl(x), 4, 5, 10)                                                          \
    X(erfcinv, BOTH(erfcinv, x), exact_erfcinv(x), 4, 4, 2)                                       \
    X(erfcx, BOTH(erfcx, x), exact_erfcx(x), 4, 4, 30)                                            \
    X(erfinv, BOTH(erfinv, x), exact_erfinv(x), 2.4, 4, 1)                                        \
    X(exp, exp(x), expl(x), 2.4, 1, 110)                                                          \
    X(exp10, BOTH(exp10, x), powl(10, x), 2.4, 1.4, 46)                                           \
    X(exp2, exp2(x), exp2l(x), 2.4, 1, 152)                                                       \
    X(expm1, expm1(x), expm1l(x), 1.4, 1.4, 10)                                                   \
    X(fdim, fdim(x, y), fdiml(x, y), 0.51, 0.51, 10)                                              \
    X(fmod, fmod(x, y), fmodl(x, y), 0, 0, 100)                                                   \
    X(hypot, hypot(x, y), hypotl(x, y), 3, 2, 10)                                                 \
    X(j0, BOTH(j0, x), j0l(x), -1, -8, 40)                                                        \
    X(j1, BOTH(j1, x), j1l(x), -1, -8, 40)                                                        \
    X(jn, BOTH(jn, 27, x), jnl(27, x), -1, -8, 60)                                                \
    X(ldexp, ldexp(x, -140), ldexpl(x, -140), 0.5, 0.5, 1000)                                     \
    X(lgamma, lgamma(fabs(x)), lgammal(fabsl(x)), 6, 4.4, 12)                                     \
    X(lgamma_reflected, lgamma(-fabs(x)), lgammal(-fabsl(x)), -16, -16, 30)                       \
    X(log, log(x), logl(x), 1, 1, 3)                                                              \
    X(log10, log10(x), log10l(x), 1.4, 1.4, 3)                                                    \
    X(log1p, log1p(x), log1pl(x), 1.4, 1.4, 3)                                                    \
    X(log2, log2(x), log2l(x), 1.4, 1.4, 3)                                                       \
    X(logb, logb(x), logbl(x), 0, 0, 100)                                                         \
    X(norm3d, BOTH(norm3d, x, y, x), hypotl(hypotl(x, y), x), 1, 2, 10)                           \
    X(normcdf, BOTH(normcdf, x), erfcl(-x / sqrtl(2)) / 2, 5, 5, 14)                              \
    X(normcdfinv, BOTH(normcdfinv, x), -sqrtl(2) * exact_erfcinv(2 * x), 5, 5, 1)                 \
    X(pow, pow(x, y), powl(x, y), 1.4, 1.4, 20)                                                   \
    X(pow_200, pow(x, 200), powl(x, 200), 1.4, 1.4, 1.6)                                          \
    X(pow_2000, pow(x, 2000), powl(x, 2000), 1.4, 1.4, 1.5)                                       \
    X(rcbrt, BOTH(rcbrt, x), 1 / cbrtl(x), 1.4, 1.4, 100)                                         \
    X(remainder, remainder(x, y), remainderl(x, y), 0, 0, 100)                                    \
    X(rhypot, BOTH(rhypot, x, y), 1 / hypotl(x, y), 1.5, 1.5, 10)                                 \
    X(round, round(x), roundl(x), 0, 0, 10)                                                       \
    X(rsqrt, BOTH(rsqrt, x), 1 / sqrtl(x), 2, 2, 100)                                             \
    X(sin, sin(x), sinl(x), 1.4, 1.4, 40000)                                                      \
    X(sinh, sinh(x), sinhl(x), 3, 2, 90)                                                          \
    X(sinpi, BOTH(sinpi, x), exact_sinpi(x), 1.4, 1.4, 10)                                        \
    X(sqrt, sqrt(x), sqrtl(x), 0.51, 0.51, 100)                                                   \
    X(tan, tan(x), tanl(x), 4, 2, 100)                                                            \
    X(tanh, tanh(x), tanhl(x), 2, 1.4, 3)                                                         \
    X(tgamma, tgamma(x), tgammal(x), 5, 5, 44)                                                    \
    X(y0, BOTH(y0, x), y0l(x), -1, -8, 40)                                                        \
    X(y1, BOTH(y1, x), y1l(x), -1, -8, 40)                                                        \
    X(yn, BOTH(yn, 3, x), ynl(3, x), -1, -16, 40)
// clang-format on

// These have no overloads.
#define BOTH(name, ...) (sizeof x == 4 ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

#define AS_ENUMERATOR(name, ...) function_##name,
#define AS_CASE(name, call, ...) \
    case function_##name:        \
        return call;
#define AS_ROW(name, call, reference, ...) \
    {#name, [](exact x, [[maybe_unused]] exact y) -> exact { return reference; }, __VA_ARGS__},

enum function { FUNCTIONS(AS_ENUMERATOR) FUNCTION_COUNT };

static const struct {
    const char *name;
    exact (*reference)(exact, exact);
    double float_ulps;
    double double_ulps;
    double range;
} functions[] = {FUNCTIONS(AS_ROW)};

template <typename Real> __device__ Real evaluate(int chosen, Real x, Real y) {
    switch (chosen) {
        FUNCTIONS(AS_CASE)
    default:
        return 0;
    }
}

// Every pair of special values; then by turns, values within the range and of any magnitude.
template <typename Real> static std::vector<Real> arguments_within(double range) {
    using limits = std::numeric_limits<Real>;
    const Real special[] = {0, 0.5, 1, 2, 3, limits::denorm_min(), limits::max(), INFINITY, NAN};
    std::vector<Real> pairs;
    for (const Real x : special)
        for (const Real y : special)
            pairs.insert(pairs.end(), {x, y, -x, y, x, -y, -x, -y});
    // Beside multiples of pi / 2, where an angle's reduction cancels most.
    for (const double angle : {355.0, 15151.901, 8782.3223, 0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849})
        pairs.insert(pairs.end(), {static_cast<Real>(angle), 1});
    std::mt19937_64 random(1);
    for (int i = 0; pairs.size() < 2 * samples; i++) {
        const double unit = static_cast<double>(static_cast<int64_t>(random())) * 0x1p-63;
        const int power =
            static_cast<int>(random() % (2 * limits::max_exponent)) - limits::max_exponent;
        pairs.push_back(static_cast<Real>(i / 2 % 4 != 0 ? unit * range : ldexp(unit, power)));
    }
    return pairs;
}

template <typename Real> static double ulps_between(Real got, exact wanted, bool at_least_one) {
    using limits = std::numeric_limits<Real>;
    if (got == static_cast<Real>(wanted) || (std::isnan(got) && std::isnan(wanted)))
        return 0;
    const exact size = fmaxl(fabsl(wanted), at_least_one ? 1 : limits::min());
    const exact ulps = fabsl(got - wanted) / ldexpl(limits::epsilon(), ilogbl(size));
    return std::isnan(ulps) ? INFINITY : static_cast<double>(ulps);
}

template <typename Real> static void expect_accuracy() {
    for (int chosen = 0; chosen < FUNCTION_COUNT; chosen++) {
        const auto &row = functions[chosen];
        const double allowed = sizeof(Real) == 4 ? row.float_ulps : row.double_ulps;
        const std::vector<Real> pairs = arguments_within<Real>(row.range);
        const device_array<Real> arguments(pairs);
        const Real *const in = arguments.get();
        const auto got = each_thread<Real>(samples / 128, 128, [=] __device__(int i) {
            return evaluate(chosen, in[2 * i], in[2 * i + 1]);
        });
        double worst = 0;
        size_t at = 0;
        for (size_t i = 0; i < samples; i++) {
            const exact wanted = row.reference(pairs[2 * i], pairs[2 * i + 1]);
            const double ulps = ulps_between(got[i], wanted, allowed < 0);
            at = ulps > worst ? i : at;
            worst = fmax(worst, ulps);
        }
        RH_EXPECT(worst <= fabs(allowed), "%s of %.17g (and %.17g) is %.17g, %.3g ULPs out",
                  row.name, pairs[2 * at], pairs[2 * at + 1], got[at], worst);
    }
}

RH_TEST(float_functions_keep_within_their_error) {
    expect_accuracy<float>();
}

RH_TEST(double_functions_keep_within_their_error) {
    expect_accuracy<double>();
}

RH_TEST(functions_with_two_results_or_signed_zeros_are_right) {
    expect_on_device([] __device__(facts & known) {
        int whole = 0;
        float sine = 0;
        float cosine = 0;
        double integer = 0;
        FACT(frexp(known.hide(0x1.8p-140F), &whole) == 0.75F && whole == -139);
        FACT(frexp(known.hide(-0x1p-1074), &whole) == -0.5 && whole == -1073);
        FACT(ldexp(known.hide(0x1p-1074), 2097) == 0x1p1023 &&
             ldexp(known.hide(3.0), -1075) == 0x1p-1073);
        FACT(remquo(known.hide(-29.0), 3.0, &whole) == 1 && whole % 8 == -2);
        FACT(remquo(known.hide(0x1p100F), 7.0F, &whole) == 2 && whole % 8 == 2);
        FACT(modf(known.hide(-2.5), &integer) == -0.5 && integer == -2);
        sincospif(known.hide(1.5F), &sine, &cosine);
        FACT(sine == -1 && cosine == 0 && ilogb(known.hide(0.3)) == -2);
        const float zero = known.hide(-0.0F);
        FACT(signbit(sinf(zero)) && signbit(tanhf(zero)) && signbit(erff(zero)));
        FACT(signbit(sinpif(zero)) && signbit(erfinvf(zero)) && signbit(powf(zero, 3)));
        FACT(nextafter(zero, 1.0F) == 0x1p-149F && llround(known.hide(-2.5)) == -3);
        FACT(tgamma(known.hide(6.0)) == 120 && tgammaf(known.hide(4.0F)) == 6);
        FACT(lgamma(known.hide(2.0)) == 0 && log10(known.hide(1e15)) == 15);
        FACT(cos(known.hide(0.0)) == 1 && j0(known.hide(0.0)) == 1 && erfcf(zero) == 1);
        FACT(std::pow(known.hide(-2.0F), 3) == -8 && std::sqrt(known.hide(49)) == 7);
    });
}

// Programs cast such powers to integers.
template <typename Real> static void expect_exact_powers() {
    const auto exact_ones = each_thread<int>(8, 128, [] __device__(int i) {
        const Real base = i + 2;
        Real wanted = 1;
        bool right = true;
        for (int power = 0; wanted * std::numeric_limits<Real>::epsilon() < 1; power++) {
            right &= pow(base, static_cast<Real>(power)) == wanted;
            right &= pow(-base, power) == (power % 2 == 0 ? wanted : -wanted);
            wanted *= base;
        }
        const Real two_to_i = ldexp(static_cast<Real>(1), i % 120);
        return right && (i > 200 || cbrt(base * base * base) == base) &&
               exp2(static_cast<Real>(i % 120)) == two_to_i && log2(two_to_i) == i % 120;
    });
    EXPECT_EACH(exact_ones, 1);
}

RH_TEST(whole_powers_and_roots_are_exact) {
    expect_exact_powers<float>();
    expect_exact_powers<double>();
}

RH_TEST_ALONE(kernels_ignore_the_hosts_rounding_flushing_and_traps) {
    _mm_setcsr((_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO) | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON);
    expect_on_device([] __device__(facts & known) {
        FACT(known.hide(1.0F) + 0x1p-30F == 1);
        FACT(__float_as_int(known.hide(0x1p-100F) * 0x1p-49F) == 1);
        FACT(isinf(1 / known.hide(0.0F)));
    });
}

RH_TEST(fast_intrinsics_are_close) {
    const auto close = each_thread<int>(4, 256, [] __device__(int i) {
        const float x = (i + 1) * 0.003F;
        const float misses[] = {__expf(x) / expf(x) - 1,  __exp10f(x) / exp10f(x) - 1,
                                __logf(x) - logf(x),      __log10f(x) - log10f(x),
                                __sinf(x) - sinf(x),      __cosf(x) - cosf(x),
                                __fdividef(1, x) * x - 1, __tanf(x / 4) - tanf(x / 4)};
        return normf(8, misses) < 4e-6F;
    });
    EXPECT_EACH(close, 1);
}
