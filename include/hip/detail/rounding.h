// Conversions between number formats under each of IEEE 754's roundings.
#pragma once

#include <hip/detail/qualifiers.h>

#include <type_traits>

namespace __rh {

// Named as HIP's suffixes are: to nearest, down, up, and toward zero.
enum class rounding { rn, rd, ru, rz };

template <unsigned Bytes> struct bits_of;
template <> struct bits_of<2> {
    using type = unsigned short;
};
template <> struct bits_of<4> {
    using type = unsigned;
};
template <> struct bits_of<8> {
    using type = unsigned long long;
};

// Turns a result rounded to nearest into one rounded by `Mode`.
// `excess` has the sign of that result minus the exact value.
template <rounding Mode, typename _Real> __RH_ANYWHERE _Real redirect(_Real nearest, int excess) {
    using Bits = typename bits_of<sizeof(_Real)>::type;
    const Bits bits = __builtin_bit_cast(Bits, nearest);
    const bool negative = bits >> (8 * sizeof(Bits) - 1) != 0;
    const bool down = Mode == rounding::rd || (Mode == rounding::rz && !negative);
    if (Mode == rounding::rn || (down ? excess <= 0 : excess >= 0))
        return nearest;
    return __builtin_bit_cast(_Real, static_cast<Bits>(down == negative ? bits + 1 : bits - 1));
}

// Rounds a float or a double to a narrower format.
template <typename Narrow, rounding Mode, typename Wide> __RH_ANYWHERE Narrow narrow(Wide value) {
    const Narrow nearest = static_cast<Narrow>(value);
    const Wide back = static_cast<Wide>(nearest);
    return redirect<Mode>(nearest, (back > value) - (back < value));
}

template <typename _Integer> __RH_ANYWHERE constexpr _Integer greatest() {
    return static_cast<_Integer>(~0ULL >> (64 - 8 * sizeof(_Integer) + (_Integer(-1) < 0)));
}
// The power of two that follows the greatest value.
template <typename _Real, typename _Integer> __RH_ANYWHERE constexpr _Real ceiling() {
    return static_cast<_Real>(greatest<_Integer>() / 2 + 1) * 2;
}

template <typename _Real, rounding Mode, typename _Integer>
__RH_ANYWHERE _Real from_integer(_Integer value) {
    const _Real nearest = static_cast<_Real>(value);
    if (nearest >= ceiling<_Real, _Integer>())
        return redirect<Mode>(nearest, 1);
    const _Integer back = static_cast<_Integer>(nearest);
    return redirect<Mode>(nearest, (back > value) - (back < value));
}

// Saturates, and turns NaN into 0, as GPUs do.
template <typename _Integer, rounding Mode, typename _Real>
__RH_ANYWHERE _Integer to_integer(_Real value) {
    const _Real whole = static_cast<_Real>(Mode == rounding::rn   ? __builtin_rint(value)
                                           : Mode == rounding::rd ? __builtin_floor(value)
                                           : Mode == rounding::ru ? __builtin_ceil(value)
                                                                  : value);
    constexpr _Integer least = static_cast<_Integer>(~greatest<_Integer>());
    return whole >= ceiling<_Real, _Integer>() ? greatest<_Integer>()
           : whole > static_cast<_Real>(least) ? static_cast<_Integer>(whole)
           : whole == whole                    ? least
                                               : _Integer(0);
}

// Narrows to a float whose last bit records whether anything was lost,
// so that rounding it again to a much narrower format gives what one rounding would.
template <typename T> __RH_ANYWHERE float round_to_odd(T value, std::true_type /* integer */) {
    const float down = from_integer<float, rounding::rd>(value);
    return __builtin_bit_cast(unsigned, down) % 2 != 0 ? down
                                                       : from_integer<float, rounding::ru>(value);
}
__RH_ANYWHERE float round_to_odd(double value, std::false_type /* integer */) {
    const float down = narrow<float, rounding::rd>(value);
    return __builtin_bit_cast(unsigned, down) % 2 != 0 ? down : narrow<float, rounding::ru>(value);
}
template <typename T> __RH_ANYWHERE float round_to_odd(T value) {
    return round_to_odd(+value, std::is_integral<T>());
}
__RH_ANYWHERE float round_to_odd(float value) {
    return value;
}

} // namespace __rh

#define __RH_EACH_ROUNDING(X, ...) \
    X(rn, __VA_ARGS__) X(rd, __VA_ARGS__) X(ru, __VA_ARGS__) X(rz, __VA_ARGS__)
