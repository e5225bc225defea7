// What -ffast-math makes of float maths, against the same in double, which it leaves exact.
#include "kernels/device.h"

template <typename Real> __device__ Real evaluate(int chosen, Real x) {
    Real sine = 0;
    Real cosine = 0;
    if constexpr (sizeof x == sizeof(float))
        sincosf(x, &sine, &cosine);
    else
        sincos(x, &sine, &cosine);
    const Real results[] = {sin(x),      cos(x),           sine,
                            cosine,      tan(x / 4),       exp(x),
                            exp2(x),     log(x),           log2(x),
                            log10(x),    pow(x, x),        sqrt(x),
                            3 / sqrt(x), pow(-x, Real(3)), pow(-x, Real(4)),
                            7 / x,       atan(x),          pow(x - x, Real(0)),
                            erf(x),      cbrt(x)};
    return results[chosen];
}

RH_TEST(fast_maths_is_close_and_takes_negative_bases) {
    const auto close = each_thread<int>(20, 256, [] __device__(int i) {
        const float x = static_cast<float>(i % 256 + 1) * 0.012F;
        const double wanted = evaluate<double>(i / 256, x);
        return fabs(evaluate(i / 256, x) - wanted) < 2e-6 * fmax(fabs(wanted), 1.0);
    });
    EXPECT_EACH(close, 1);
}

RH_TEST(fast_maths_leaves_chosen_roundings_and_powers_of_zero_right) {
    expect_on_device([] __device__(facts & known) {
        FACT(__fdiv_rn(known.hide(3e38F), known.hide(3e38F)) == 1);
        FACT(__fsqrt_rn(known.hide(0x1p-140F)) == 0x1p-70F);
        FACT(powf(0, known.hide(3.0F)) == 0 && powf(known.hide(0.0F), 3) == 0);
    });
}
