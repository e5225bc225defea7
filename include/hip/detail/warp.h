// What the lanes of a warp do together: shuffles, votes, matches and reductions.
#pragma once

#include <hip/detail/threads.h>

namespace __rh {

using lane_mask = unsigned long long;
using word_shuffle = decltype(__rh_shuffle);

// Any trivially copyable value crosses lanes a word at a time.
template <word_shuffle Shuffle, typename T>
__RH_DEVICE T shuffle(lane_mask mask, T value, unsigned operand, int width) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned &word : words)
        word = Shuffle(mask, word, operand, static_cast<unsigned>(width));
    __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
    return value;
}

// Every lane of the mask gets the result.
template <typename T, typename Combine>
__RH_DEVICE T reduce_lanes(lane_mask mask, T value, Combine combine) {
    const lane_mask lanes = __rh_ballot(mask, 1);
    if (__builtin_popcountll(lanes) == warpSize) {
#pragma unroll
        for (unsigned bit = 1; bit < warpSize; bit *= 2)
            value = combine(value, shuffle<__rh_shuffle_xor>(lanes, value, bit, warpSize));
        return value;
    }
    T total = shuffle<__rh_shuffle>(lanes, value, __builtin_ctzll(lanes), warpSize);
    for (lane_mask rest = lanes & (lanes - 1); rest != 0; rest &= rest - 1)
        total =
            combine(total, shuffle<__rh_shuffle>(lanes, value, __builtin_ctzll(rest), warpSize));
    return total;
}

} // namespace __rh

// clang-format off
__RH_DEVICE unsigned __lane_id() { return __rh_lane(); }
__RH_DEVICE unsigned long long __lanemask_eq() { return 1ULL << __rh_lane(); }
__RH_DEVICE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__RH_DEVICE unsigned long long __lanemask_gt() {
    return ~(__lanemask_lt() | __lanemask_eq()) & (~0ULL >> (64 - warpSize));
}

__RH_REPLACEABLE __RH_DEVICE void __syncwarp(unsigned long long mask = 0) { __rh_warp_sync(mask); }

__RH_DEVICE unsigned long long __ballot_sync(unsigned long long mask, int vote) {
    return __rh_ballot(mask, vote);
}
__RH_DEVICE int __any_sync(unsigned long long mask, int vote) { return __rh_ballot(mask, vote) != 0; }
__RH_DEVICE int __all_sync(unsigned long long mask, int vote) { return __rh_ballot(mask, !vote) == 0; }
__RH_DEVICE unsigned long long __ballot(int vote) { return __ballot_sync(0, vote); }
__RH_DEVICE unsigned long long __ballot64(int vote) { return __ballot(vote); }
__RH_DEVICE unsigned long long __activemask() { return __ballot(1); }
__RH_DEVICE int __any(int vote) { return __any_sync(0, vote); }
__RH_DEVICE int __all(int vote) { return __all_sync(0, vote); }
// clang-format on

#define __RH_SHUFFLE(name, primitive, Operand)                                                 \
    template <typename T>                                                                      \
    __RH_DEVICE T name##_sync(unsigned long long mask, T value, Operand operand,               \
                              int width = warpSize) {                                          \
        return __rh::shuffle<primitive>(mask, value, static_cast<unsigned>(operand), width);   \
    }                                                                                          \
    template <typename T> __RH_DEVICE T name(T value, Operand operand, int width = warpSize) { \
        return name##_sync(0, value, operand, width);                                          \
    }
__RH_SHUFFLE(__shfl, __rh_shuffle, int)
__RH_SHUFFLE(__shfl_up, __rh_shuffle_up, unsigned)
__RH_SHUFFLE(__shfl_down, __rh_shuffle_down, unsigned)
__RH_SHUFFLE(__shfl_xor, __rh_shuffle_xor, int)
#undef __RH_SHUFFLE

template <typename T>
__RH_DEVICE unsigned long long __match_any_sync(unsigned long long mask, T value) {
    static_assert(sizeof(T) <= 8, "a match compares at most 8 bytes");
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    return __rh_match(mask, bits);
}
template <typename T>
__RH_DEVICE unsigned long long __match_all_sync(unsigned long long mask, T value, int *all_equal) {
    const unsigned long long equal = __match_any_sync(mask, value);
    *all_equal = equal == __rh_ballot(mask, 1);
    return *all_equal ? equal : 0;
}
template <typename T> __RH_DEVICE unsigned long long __match_any(T value) {
    return __match_any_sync(0, value);
}
template <typename T> __RH_DEVICE unsigned long long __match_all(T value, int *all_equal) {
    return __match_all_sync(0, value, all_equal);
}

#define __RH_REDUCE(name, combination)                                                             \
    template <typename T> __RH_DEVICE T __reduce_##name##_sync(unsigned long long mask, T value) { \
        return __rh::reduce_lanes(mask, value, [](T a, T b) -> T { return combination; });         \
    }
__RH_REDUCE(add, a + b)
__RH_REDUCE(min, b < a ? b : a)
__RH_REDUCE(max, a < b ? b : a)
__RH_REDUCE(and, (a & b))
__RH_REDUCE(or, (a | b))
__RH_REDUCE(xor, (a ^ b))
#undef __RH_REDUCE
