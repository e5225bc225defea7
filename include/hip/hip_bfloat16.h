/* The bfloat16 format as AMD's libraries spell it. C sees only its bits. */
#pragma once

#include <stdint.h>

#if !defined(__cplusplus)
typedef struct {
    uint16_t data;
} hip_bfloat16;
#else
#include <hip/detail/brain_float.h>
#include <hip/detail/short_float_operators.h>
#include <hip/hip_runtime.h>

#include <ostream>

struct hip_bfloat16 {
    enum truncate_t { truncate };

    hip_bfloat16() = default;
    __RH_ANYWHERE constexpr explicit hip_bfloat16(float value)
        : data(__rh::round_to_bfloat16(value)) {}
    __RH_ANYWHERE constexpr hip_bfloat16(float value, truncate_t)
        : data(__rh::truncate_to_bfloat16(value)) {}

    __RH_ANYWHERE constexpr operator float() const { return __rh::widen_bfloat16(data); }
    __RH_ANYWHERE hip_bfloat16 &operator=(float value) { return *this = hip_bfloat16(value); }

    template <typename... Manner>
    static __RH_ANYWHERE constexpr hip_bfloat16 round_to_bfloat16(float value, Manner... manner) {
        return hip_bfloat16(value, manner...);
    }

    __RH_SCALAR_OPERATORS(hip_bfloat16)

    friend std::ostream &operator<<(std::ostream &stream, hip_bfloat16 value) {
        return stream << static_cast<float>(value);
    }

    uint16_t data;
};

/* clang-format off */
namespace std {
__RH_ANYWHERE constexpr bool isinf(hip_bfloat16 a) { return (a.data & 0x7FFF) == 0x7F80; }
__RH_ANYWHERE constexpr bool isnan(hip_bfloat16 a) { return (a.data & 0x7FFF) > 0x7F80; }
__RH_ANYWHERE constexpr bool iszero(hip_bfloat16 a) { return (a.data & 0x7FFF) == 0; }
} /* namespace std */
/* clang-format on */
#endif
