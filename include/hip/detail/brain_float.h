// The bfloat16 format: the upper half of a float.
#pragma once

#include <hip/detail/qualifiers.h>

namespace __rh {

__RH_ANYWHERE constexpr float widen_bfloat16(unsigned short bits) {
    return __builtin_bit_cast(float, static_cast<unsigned>(bits) << 16);
}

// A NaN is made quiet, or it could lose every bit that tells it from infinity.
__RH_ANYWHERE constexpr unsigned short truncate_to_bfloat16(float value) {
    return static_cast<unsigned short>(__builtin_bit_cast(unsigned, value) >> 16 |
                                       (value != value ? 0x40 : 0));
}

// To nearest, and to even on a tie.
__RH_ANYWHERE constexpr unsigned short round_to_bfloat16(float value) {
    const unsigned bits = __builtin_bit_cast(unsigned, value);
    return value != value ? truncate_to_bfloat16(value)
                          : static_cast<unsigned short>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

} // namespace __rh
