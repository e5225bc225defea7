// The four 8-bit float formats, singly and packed. They are for storage: they only convert.
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

// The FNUZ formats have no infinity, and their only NaN stands where -0 would.
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };

using __hip_fp8_storage_t = unsigned char;
using __hip_fp8x2_storage_t = unsigned short;
using __hip_fp8x4_storage_t = unsigned;

namespace __rh {

struct byte_format {
    unsigned fraction_bits;
    unsigned bias;
    unsigned greatest; // The code of the greatest finite value. The next is infinity or a NaN.
    bool unsigned_zero;

    __RH_ANYWHERE float subnormal_unit() const {
        return __builtin_bit_cast(float, (128 - bias - fraction_bits) << 23);
    }
};

__RH_ANYWHERE byte_format describe(__hip_fp8_interpretation_t format) {
    return format == __HIP_E4M3        ? byte_format{3, 7, 0x7E, false}
           : format == __HIP_E5M2      ? byte_format{2, 15, 0x7B, false}
           : format == __HIP_E4M3_FNUZ ? byte_format{3, 8, 0x7F, true}
                                       : byte_format{2, 16, 0x7F, true};
}

// The code nearest to a magnitude, as if the format had no upper limit.
__RH_ANYWHERE unsigned nearest_code(float size, byte_format format) {
    const float units = size / format.subnormal_unit();
    if (units < static_cast<float>(1U << format.fraction_bits))
        return static_cast<unsigned>(__builtin_rintf(units));
    const unsigned dropped = 23 - format.fraction_bits;
    const unsigned bits = __builtin_bit_cast(unsigned, size) - ((127 - format.bias) << 23);
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

__RH_ANYWHERE unsigned encode_byte(float value, bool saturate, byte_format format) {
    const unsigned sign = __builtin_bit_cast(unsigned, value) >> 24 & 0x80;
    if (format.unsigned_zero ? !__builtin_isfinite(value) : value != value)
        return format.unsigned_zero ? 0x80 : sign | 0x7F;
    const unsigned code = nearest_code(__builtin_fabsf(value), format);
    if (code > format.greatest)
        return sign | (saturate ? format.greatest : format.greatest + 1);
    return code == 0 && format.unsigned_zero ? 0 : sign | code;
}

__RH_ANYWHERE float decode_byte(unsigned byte, __hip_fp8_interpretation_t name) {
    const byte_format format = describe(name);
    const unsigned code = byte & 0x7F;
    float size = __builtin_bit_cast(float, (code << (23 - format.fraction_bits)) +
                                               ((127 - format.bias) << 23));
    if (format.unsigned_zero ? (byte & 0xFF) == 0x80 : code > format.greatest)
        size = name == __HIP_E5M2 && code == 0x7C ? __builtin_inff() : __builtin_nanf("");
    else if (code >> format.fraction_bits == 0)
        size = static_cast<float>(code) * format.subnormal_unit();
    return (byte & 0x80) != 0 ? -size : size;
}

} // namespace __rh

// Each conversion of one value comes with its twin for two.
#define __RH_TO_FP8(name, One, Two, Whole, widened)                                             \
    __RH_ANYWHERE __hip_fp8_storage_t __hip_cvt_##name##_to_fp8(                                \
        One value, __hip_saturation_t saturation, __hip_fp8_interpretation_t format) {          \
        return static_cast<__hip_fp8_storage_t>(                                                \
            __rh::encode_byte(widened, saturation == __HIP_SATFINITE, __rh::describe(format))); \
    }                                                                                           \
    __RH_ANYWHERE __hip_fp8x2_storage_t __hip_cvt_##name##2_to_fp8x2(                           \
        Two values, __hip_saturation_t saturation, __hip_fp8_interpretation_t format) {         \
        const Whole both = values;                                                              \
        return static_cast<__hip_fp8x2_storage_t>(                                              \
            __hip_cvt_##name##_to_fp8(both.x, saturation, format) |                             \
            __hip_cvt_##name##_to_fp8(both.y, saturation, format) << 8);                        \
    }
__RH_TO_FP8(float, float, float2, float2, value)
__RH_TO_FP8(double, double, double2, double2, __rh::round_to_odd(value))
__RH_TO_FP8(halfraw, __half_raw, __half2_raw, __half2, __half2float(value))
__RH_TO_FP8(bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw, __hip_bfloat162,
            __bfloat162float(value))
#undef __RH_TO_FP8

__RH_ANYWHERE __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t byte,
                                                  __hip_fp8_interpretation_t format) {
    return __float2half(__rh::decode_byte(byte, format));
}
__RH_ANYWHERE __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t bytes,
                                                      __hip_fp8_interpretation_t format) {
    return __floats2half2_rn(__rh::decode_byte(bytes, format),
                             __rh::decode_byte(bytes >> 8, format));
}

namespace __rh {

// Constructors saturate.
template <__hip_fp8_interpretation_t Format> struct fp8 {
    static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;
    static constexpr __hip_fp8_interpretation_t __default_interpret = Format;

    fp8() = default;
    template <typename T, require<std::is_arithmetic<T>::value> = 0>
    __RH_ANYWHERE fp8(T value)
        : __x(__hip_cvt_float_to_fp8(round_to_odd(value), __HIP_SATFINITE, Format)) {}
    __RH_ANYWHERE fp8(__half value) : fp8(__half2float(value)) {}
    __RH_ANYWHERE fp8(__hip_bfloat16 value) : fp8(__bfloat162float(value)) {}

    __RH_ANYWHERE operator float() const { return decode_byte(__x, Format); }
    __RH_ANYWHERE operator __half() const { return __float2half(*this); }
    __RH_ANYWHERE operator __hip_bfloat16() const { return __float2bfloat16(*this); }

    __hip_fp8_storage_t __x;
};

template <__hip_fp8_interpretation_t Format> struct fp8x2 {
    fp8x2() = default;
    __RH_ANYWHERE fp8x2(float2 values)
        : __x(__hip_cvt_float2_to_fp8x2(values, __HIP_SATFINITE, Format)) {}
    __RH_ANYWHERE fp8x2(double2 values)
        : __x(__hip_cvt_double2_to_fp8x2(values, __HIP_SATFINITE, Format)) {}
    __RH_ANYWHERE fp8x2(__half2 values) : fp8x2(__half22float2(values)) {}
    __RH_ANYWHERE fp8x2(__hip_bfloat162 values) : fp8x2(__bfloat1622float2(values)) {}

    __RH_ANYWHERE operator float2() const {
        return {decode_byte(__x, Format), decode_byte(__x >> 8, Format)};
    }
    __RH_ANYWHERE operator __half2() const { return __float22half2_rn(*this); }

    __hip_fp8x2_storage_t __x;
};

template <__hip_fp8_interpretation_t Format> struct fp8x4 {
    fp8x4() = default;
    __RH_ANYWHERE fp8x4(fp8x2<Format> low, fp8x2<Format> high)
        : __x(low.__x | static_cast<unsigned>(high.__x) << 16) {}
    __RH_ANYWHERE fp8x4(float4 v) : fp8x4(float2(v.x, v.y), float2(v.z, v.w)) {}
    __RH_ANYWHERE fp8x4(double4 v) : fp8x4(double2(v.x, v.y), double2(v.z, v.w)) {}

    __RH_ANYWHERE operator float4() const {
        return {decode_byte(__x, Format), decode_byte(__x >> 8, Format),
                decode_byte(__x >> 16, Format), decode_byte(__x >> 24, Format)};
    }

    __hip_fp8x4_storage_t __x;
};

} // namespace __rh

#define __RH_FP8_TYPES(name, format)                \
    using __hip_fp8_##name = __rh::fp8<format>;     \
    using __hip_fp8x2_##name = __rh::fp8x2<format>; \
    using __hip_fp8x4_##name = __rh::fp8x4<format>;
__RH_FP8_TYPES(e4m3, __HIP_E4M3)
__RH_FP8_TYPES(e5m2, __HIP_E5M2)
__RH_FP8_TYPES(e4m3_fnuz, __HIP_E4M3_FNUZ)
__RH_FP8_TYPES(e5m2_fnuz, __HIP_E5M2_FNUZ)
#undef __RH_FP8_TYPES
