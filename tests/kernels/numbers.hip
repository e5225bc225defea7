// Integer intrinsics, roundings, and the vector, short float and complex types.
#include "kernels/device.h"

#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>

#include <climits>
#include <limits>

#define V(value) known.hide(value)

static_assert(sizeof(char3) == 3 && sizeof(float3) == 12 && alignof(float3) == 4);
static_assert(alignof(short2) == 4 && alignof(float4) == 16 && alignof(double4) == 32);
static_assert(std::is_trivial_v<int4> && std::is_trivial_v<half2> && alignof(half2) == 4);
static_assert(make_int2(1, 2) * 3 == int2(3, 6) && int3{7} == int3(7, 0, 0));

RH_TEST(bit_intrinsics_handle_their_edges) {
    expect_on_device([] __device__(facts & known) {
        FACT(__clz(V(0)) == 32 && __clz(V(-1)) == 0 && __clzll(V(1LL)) == 63);
        FACT(__ffs(V(0)) == 0 && __ffs(V(8U)) == 4 && __ffsll(V(1ULL << 63)) == 64);
        FACT(__popc(V(0xF0F0U)) == 8 && __popcll(V(~0ULL)) == 64);
        FACT(__brev(V(3U)) == 0xC0000000 && __brevll(V(1ULL)) == 1ULL << 63);
        FACT(__byte_perm(V(0x33221100U), 0x77665544, V(0x0725U)) == 0x00772255);
        FACT(__funnelshift_l(V(0x80000000U), 1, V(33U)) == 3 &&
             __funnelshift_lc(5, 1, V(33U)) == 5);
        FACT(__funnelshift_r(V(2U), 1, V(33U)) == 0x80000001 &&
             __funnelshift_rc(2, 1, V(99U)) == 1);
        FACT(__bitextract_u32(V(0xABCDU), 4, 8) == 0xBC &&
             __bitextract_u64(V(~0UL), 3, V(0U)) == 0);
        FACT(__bitextract_u64(V(0xABUL << 56), 56, 8) == 0xAB);
        FACT(__bitinsert_u32(V(0xABCDU), 0xF12, 4, 8) == 0xA12D);
        FACT(__fns(V(0xAAU), 2, 2) == 5 && __fns(V(0xAAU), 4, -2) == 1 &&
             __fns(V(2U), 2, 1) == ~0U);
    });
}

RH_TEST(integer_arithmetic_intrinsics_do_not_overflow) {
    expect_on_device([] __device__(facts & known) {
        FACT(__hadd(V(INT_MAX), INT_MAX - 1) == INT_MAX - 1 && __rhadd(V(-3), 0) == -1);
        FACT(__uhadd(V(~0U), 2) == 0x80000000 && __urhadd(V(~0U), 2) == 0x80000001);
        FACT(__sad(V(INT_MIN), INT_MAX, 0) == ~0U && __usad(V(3U), 10, 1) == 8);
        FACT(__mul24(V(0x7FFFFFFF), 5) == -5 && __umul24(V(0x1000002U), 3) == 6);
        FACT(__mulhi(V(-2), INT_MAX) == -1 && __umulhi(V(~0U), ~0U) == ~0U - 1);
        FACT(__mul64hi(V(LLONG_MIN / 2), 8) == -2 && __umul64hi(V(~0ULL), V(~0ULL)) == ~0ULL - 1);
        FACT(amd_mixed_dot(char4(V(-2), 3, 4, 5), char4() + 10, 1, false) == 101);
        FACT(amd_mixed_dot(ushort2(V(65535), 65535), ~ushort2(), 0U, true) == ~0U);
    });
}

RH_TEST(conversions_round_as_told_and_saturate) {
    expect_on_device([] __device__(facts & known) {
        FACT(__float2int_rn(V(2.5F)) == 2 && __float2int_rd(V(-2.5F)) == -3);
        FACT(__float2int_ru(V(2.1F)) == 3 && __double2ll_rz(V(-2.9)) == -2);
        FACT(__float2int_rn(V(3e9F)) == INT_MAX && __float2int_rz(V(-3e9F)) == INT_MIN);
        FACT(__float2uint_rd(V(-0.5F)) == 0 && __double2int_rn(V(HIP_NAN)) == 0);
        FACT(__double2ull_ru(V(1e30)) == ~0ULL && __double2int_rz(V(2147483647.5)) == INT_MAX);
        FACT(__int2float_rd(V(INT_MAX)) == 2147483520.0F &&
             __int2float_ru(V(16777217)) == 16777218);
        FACT(__int2float_rz(V(-16777219)) == -16777218 && __ull2double_rz(V(~0ULL)) < 0x1p64);
        FACT(__double2float_ru(V(1e-60)) == HIP_MIN_DENORM_F && __double2float_rd(V(1e-60)) == 0);
        FACT(__double2float_rz(V(-1e60)) == -HIP_MAX_NORMAL_F);
        FACT(__hiloint2double(__double2hiint(V(-HIP_PI)), __double2loint(HIP_PI)) == -HIP_PI);
    });
}

// Each lane gets another value, so that vector code has to convert them all.
template <typename Whole, typename Real> static void expect_casts_to_saturate() {
    using limits = std::numeric_limits<Whole>;
    const Real reals[] = {Real(-INFINITY), Real(-1e30F), Real(-2.5F),   Real(-0.5F),
                          Real(7.9F),      Real(1e30F),  Real(INFINITY)};
    const Whole wanted[] = {limits::min(), limits::min(), limits::is_signed ? Whole(-2) : 0, 0, 7,
                            limits::max(), limits::max()};
    const device_array<Real> values({std::begin(reals), std::end(reals)});
    const Real *const in = values.get();
    EXPECT_EACH(
        each_thread<Whole>(2, 64, [=] __device__(int i) { return static_cast<Whole>(in[i % 7]); }),
        wanted[i % 7]);
}

RH_TEST(casts_out_of_range_saturate_as_on_a_gpu) {
    expect_casts_to_saturate<int, float>();
    expect_casts_to_saturate<unsigned, float>();
    expect_casts_to_saturate<int, _Float16>();
    expect_casts_to_saturate<unsigned, double>();
    expect_casts_to_saturate<long long, float>();
    expect_casts_to_saturate<unsigned long long, double>();
    const device_array<float> edges({NAN, 0x1p31F, 0x1.fffffep30F, -0x1p31F});
    const float *const in = edges.get();
    const int wanted[] = {0, INT_MAX, INT_MAX - 127, INT_MIN};
    EXPECT_EACH(
        each_thread<int>(1, 64, [=] __device__(int i) { return static_cast<int>(in[i % 4]); }),
        wanted[i % 4]);
}

RH_TEST(arithmetic_rounds_as_told) {
    expect_on_device([] __device__(facts & known) {
        FACT(__fadd_ru(V(1.0F), 1e-30F) == 1 + 0x1p-23F && __fadd_rd(V(1.0F), 1e-30F) == 1);
        FACT(__dsub_rz(V(1.0), 1e-30) == 1 - 0x1p-53 && V(1.0) - 1e-30 == 1);
        FACT(__fdiv_ru(V(1.0F), 3) - __fdiv_rd(V(1.0F), 3) == 0x1p-25F);
        FACT(__dsqrt_ru(V(2.0)) - __dsqrt_rz(V(2.0)) == 0x1p-52 && __fsqrt_rd(V(4.0F)) == 2);
        FACT(!signbit(__fmul_rd(V(0.0F), 1)) && signbit(__fmul_ru(V(-0.0F), 1)));
        const float near_one = V(1 + 0x1p-13F);
        FACT(__fadd_rn(__fmul_rn(near_one, near_one), -1) == 0x1p-12F);
        FACT(__fmaf_rn(near_one, near_one, -1) == 0x1p-12F + 0x1p-26F);
    });
}

RH_TEST(vectors_compute_element_by_element) {
    expect_on_host_and_device([](facts &known) {
        float4 v = make_float4(V(1), 2, 3, 4);
        FACT(v * v + 1 == float4(2, 5, 10, 17) && 12 / v == float4(12, 6, 4, 3));
        FACT((v -= 1)++ == float4(0, 1, 2, 3) && v[3] == 4 && -v != v);
        FACT(uchar3(V(200), 7, 1) + 100 == uchar3(44, 107, 101));
        FACT((int2(V(9), 20) % int2(4, 7) << 1 ^ 1) == int2(3, 13) && ~uint1(V(0)) == ~0U);
        FACT(int3(v) == int3(1, 2, 3) && int4(int2(V(5), 6)) == int4(5, 6, 0, 0));
    });
}

template <typename One, typename Two> static void expect_short_float_arithmetic() {
    expect_on_host_and_device([](facts &known) {
        const One three = V(3.0F);
        const One nan = V(HIP_NAN_F);
        FACT(three * three - One(1) == One(8) && __hfma(three, three, -three) == One(6));
        FACT(__hadd_sat(three, three) == One(1) && __hmul_sat(three, nan) == One(0));
        FACT(!__hne(nan, three) && __hneu(nan, three) && __hltu(nan, three) && nan != nan);
        FACT(__hmax(nan, three) == three && __hisnan(__hmax_nan(three, nan)));
        FACT(__hisinf(-three / One(0)) == true && static_cast<int>(three / One(2)) == 1);
        const Two pair(three, One(-4));
        FACT(__hmul2(pair, __lowhigh2highlow(pair)) == Two(-12, -12) && __high2float(-pair) == 4);
        FACT(__hgt2(pair, Two(0, 0)) == Two(1, 0) && __hbgt2(__habs2(pair), Two(0, 0)));
    });
    expect_on_device([] __device__(facts & known) {
        FACT(h2sqrt(Two(V(9.0F), 16)) == Two(3, 4) && hexp2(One(V(5.0F))) == One(32));
    });
}

RH_TEST(half_and_bfloat16_share_their_arithmetic) {
    expect_short_float_arithmetic<half, half2>();
    expect_short_float_arithmetic<__hip_bfloat16, __hip_bfloat162>();
}

template <typename One, typename Raw> static void expect_volatile_and_raw_forms() {
    static_assert(std::is_trivially_copyable_v<One>);
    expect_on_host_and_device([](facts &known) {
        volatile One cell;
        cell = One(V(3));
        One copy;
        copy = cell;
        FACT(copy == One(3) && One(cell) == One(3));
        copy = static_cast<Raw>(One(V(5)));
        FACT(copy == One(5));
    });
}

RH_TEST(short_floats_pass_through_volatile_and_raw_forms) {
    expect_volatile_and_raw_forms<half, __half_raw>();
    expect_volatile_and_raw_forms<__hip_bfloat16, __hip_bfloat16_raw>();
}

RH_TEST(a_pair_of_halves_is_also_a_vector) {
    expect_on_host_and_device([](facts &known) {
        half2 pair(half(V(1)), half(V(2)));
        FACT(pair.data.x == 1 && pair.data.y == 2);
        pair.data *= pair.data + 2;
        FACT(pair.x == half(3) && pair.y == half(8));
    });
}

RH_TEST(short_floats_round_once) {
    expect_on_host_and_device([](facts &known) {
        FACT(__half_as_ushort(half(V(2049.0F))) == 0x6800 && __half2int_rd(V(-0.5F)) == -1);
        FACT(__int2half_ru(V(2049)) == half(2050) && __ll2half_rz(V(1LL << 40)) == half(65504));
        FACT(__half_as_ushort(__float2half_rd(V(-1e-20F))) == 0x8001);
        FACT(__bfloat16_as_ushort(V(257.0F)) == 0x4380 &&
             __bfloat16_as_ushort(V(259.0F)) == 0x4382);
        // Through a float rounded to nearest, each of these would become a tie, and fall.
        FACT(__hip_bfloat16(V(257.000000001)) == __hip_bfloat16(258));
        FACT(__hip_bfloat16(V((257 << 20) + 1)) == __hip_bfloat16(258 << 20));
        FACT(__double2half(V(2049.00000001)) == half(2050));
        FACT(hip_bfloat16(V(259.0F), hip_bfloat16::truncate) + hip_bfloat16(2) ==
             hip_bfloat16(260));
        FACT(std::isnan(hip_bfloat16(__builtin_bit_cast(float, V(0x7F800001)))));
    });
}

template <typename Byte> __host__ __device__ bool survives_float(int code) {
    Byte byte;
    byte.__x = static_cast<unsigned char>(code);
    const float value = byte;
    return !__builtin_isfinite(value) || Byte(value).__x == code;
}

RH_TEST(eight_bit_floats_round_to_even_and_saturate) {
    const auto survived = each_thread<int>(1, 256, [] __device__(int code) {
        return survives_float<__hip_fp8_e4m3>(code) && survives_float<__hip_fp8_e5m2>(code) &&
               survives_float<__hip_fp8_e4m3_fnuz>(code) &&
               survives_float<__hip_fp8_e5m2_fnuz>(code);
    });
    EXPECT_EACH(survived, 1);
    expect_on_host_and_device([](facts &known) {
        const float4 values(V(17), 19, -1e9F, 0x1.8p-9F);
        FACT(float4(__hip_fp8x4_e4m3(values)) == float4(16, 20, -448, 0x1p-8F));
        FACT(float4(__hip_fp8x4_e4m3_fnuz(values)) == float4(16, 20, -240, 0x1.8p-9F));
        FACT(__hip_cvt_float_to_fp8(V(-1e9F), __HIP_NOSAT, __HIP_E5M2) == 0xFC);
        FACT(__hip_cvt_float_to_fp8(V(1e9F), __HIP_NOSAT, __HIP_E5M2_FNUZ) == 0x80);
        FACT(__hip_fp8_e5m2_fnuz(V(-0.0)).__x == 0 && __hip_fp8_e4m3(V(HIP_NAN)).__x == 0x7F);
    });
}

RH_TEST(complex_numbers_survive_large_parts) {
    expect_on_host_and_device([](facts &known) {
        const hipFloatComplex z = make_hipComplex(V(3), 4);
        FACT(hipCmulf(z, hipConjf(z)) == make_hipComplex(25, 0) && hipCabsf(z) == 5);
        FACT(hipCfmaf(z, z, z) == make_hipComplex(-4, 28));
        const hipDoubleComplex huge = hipComplexFloatToDouble(z) * 0x1p900;
        FACT(hipCabs(huge) == 5 * 0x1p900 && hipCdiv(huge, huge) == make_hipDoubleComplex(1, 0));
    });
}
