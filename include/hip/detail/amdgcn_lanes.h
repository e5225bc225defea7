// The builtins of AMD's compiler that move values between the lanes of a warp.
#pragma once

#include <hip/detail/integers.h>
#include <hip/detail/warp.h>

namespace __rh {

constexpr unsigned no_lane = ~0U;

// The value of another lane, or `otherwise` where that one is inactive or outside the warp.
template <typename T> __RH_DEVICE T from_lane(unsigned source, T value, T otherwise) {
    const lane_mask active = __activemask();
    const T moved = __shfl(value, static_cast<int>(source));
    return source < warpSize && (active >> source & 1) != 0 ? moved : otherwise;
}

// Two bits of `selectors` for each lane of four.
__RH_DEVICE unsigned quad_source(unsigned lane, unsigned selectors) {
    return (lane & ~3U) | (selectors >> 2 * (lane % 4) & 3);
}

// The lane that a DPP control word makes `lane` read. A row is 16 lanes.
__RH_DEVICE unsigned dpp_source(unsigned lane, unsigned control) {
    const unsigned row = lane & ~15U, column = lane % 16, count = control % 16;
    // clang-format off
    switch (control < 0x130 || control >= 0x150 ? control - count : control) {
    case 0x100: return column + count < 16 ? lane + count : no_lane; // row_shl
    case 0x110: return column >= count ? lane - count : no_lane;     // row_shr
    case 0x120: return row | (lane - count) % 16;                    // row_ror
    case 0x130: return lane + 1;                                     // wave_shl
    case 0x134: return (lane + 1) % warpSize;                        // wave_rol
    case 0x138: return lane - 1;                                     // wave_shr
    case 0x13C: return (lane - 1) % warpSize;                        // wave_ror
    case 0x140: return lane ^ 15;                                    // row_mirror
    case 0x141: return lane ^ 7;                                     // row_half_mirror
    case 0x142: return row - 1;                                      // row_bcast15
    case 0x143: return (lane & 32) - 1;                              // row_bcast31
    case 0x150: return row | count;                                  // row_share, row_newbcast
    case 0x160: return lane ^ count;                                 // row_xmask
    default: return quad_source(lane, control);
    }
    // clang-format on
}

// Likewise for a swizzle, within 32 lanes.
__RH_DEVICE unsigned swizzle_source(unsigned lane, unsigned pattern) {
    const unsigned kept = pattern % 32, operand = pattern >> 5 & 31;
    if (pattern >= 0xE000) // For an FFT.
        return __brev(lane) >> 27 >> __popc(kept) | (lane & kept);
    if (pattern >= 0xC000) // A rotation.
        return (lane & kept) | ((pattern & 0x400 ? lane - operand : lane + operand) & ~kept & 31);
    if (pattern >= 0x8000)
        return quad_source(lane, pattern);
    return ((lane & kept) | operand) ^ pattern >> 10;
}

// Four bits of the selectors for each lane of a row.
__RH_DEVICE unsigned row_source(unsigned low, unsigned high) {
    return (__lane_id() & ~15U) | (join_words(low, high) >> 4 * (__lane_id() % 16) & 15);
}

// `condition` is LLVM's number for an integer comparison.
template <typename T> __RH_DEVICE bool compare(T a, T b, int condition) {
    const bool orders[] = {a > b, a >= b, a < b, a <= b};
    return condition == 32 ? a == b : condition == 33 ? a != b : orders[(condition - 34) % 4];
}

} // namespace __rh

// A lane keeps `old` if the masks leave out its row or its bank of four, or if it has no source.
template <typename Old, typename T>
__RH_DEVICE T __builtin_amdgcn_update_dpp(Old old, T value, unsigned control, unsigned rows,
                                          unsigned banks, bool zero_without_source) {
    const unsigned lane = __lane_id();
    const T kept = static_cast<T>(old);
    const T moved =
        __rh::from_lane(__rh::dpp_source(lane, control), value, zero_without_source ? T() : kept);
    return (rows >> lane / 16 & banks >> lane / 4 % 4 & 1) != 0 ? moved : kept;
}

template <typename T>
__RH_DEVICE T __builtin_amdgcn_mov_dpp(T value, unsigned control, unsigned rows, unsigned banks,
                                       bool zero_without_source) {
    return __builtin_amdgcn_update_dpp(value, value, control, rows, banks, zero_without_source);
}

__RH_DEVICE int __builtin_amdgcn_ds_swizzle(int value, int pattern) {
    const unsigned source = __rh::swizzle_source(__lane_id() % 32, pattern & 0xFFFF);
    return __rh::from_lane((__lane_id() & 32) | source, value, 0);
}

__RH_DEVICE int __builtin_amdgcn_ds_bpermute(int byte, int value) {
    return __rh::from_lane(static_cast<unsigned>(byte) / 4 % warpSize, value, 0);
}

// Each lane sends its value. Of several that pick one target, the last wins.
__RH_DEVICE int __builtin_amdgcn_ds_permute(int byte, int value) {
    __rh::lane_mask senders = __activemask();
#pragma unroll
    for (unsigned bit = 1; bit < warpSize; bit *= 2) {
        const __rh::lane_mask with_bit = __ballot(byte >> 2 & bit);
        senders &= (__lane_id() & bit) != 0 ? with_bit : ~with_bit;
    }
    return __rh::from_lane(63 - __clzll(senders), value, 0);
}

// clang-format off
__RH_DEVICE unsigned __builtin_amdgcn_permlane16(unsigned old, unsigned value, unsigned low, unsigned high, bool, bool zero) {
    return __rh::from_lane(__rh::row_source(low, high), value, zero ? 0 : old);
}
__RH_DEVICE unsigned __builtin_amdgcn_permlanex16(unsigned old, unsigned value, unsigned low, unsigned high, bool, bool zero) {
    return __rh::from_lane(__rh::row_source(low, high) ^ 16, value, zero ? 0 : old);
}

__RH_DEVICE int __builtin_amdgcn_readlane(int value, int lane) { return __shfl(value, lane); }
__RH_DEVICE int __builtin_amdgcn_readfirstlane(int value) {
    return __shfl(value, __builtin_ctzll(__activemask()));
}

__RH_DEVICE unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned sum) {
    return sum + __popcll(mask & __lanemask_lt());
}
__RH_DEVICE unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned sum) {
    return sum + __popcll(mask & __lanemask_lt() >> 32);
}
__RH_DEVICE unsigned __builtin_amdgcn_ballot_w32(bool vote) { return static_cast<unsigned>(__ballot(vote)); }
__RH_DEVICE unsigned long __builtin_amdgcn_ballot_w64(bool vote) { return __ballot(vote); }
__RH_DEVICE unsigned long __builtin_amdgcn_uicmp(unsigned a, unsigned b, int condition) {
    return __ballot(__rh::compare(a, b, condition));
}
__RH_DEVICE unsigned long __builtin_amdgcn_sicmp(int a, int b, int condition) {
    return __ballot(__rh::compare(a, b, condition));
}
__RH_DEVICE unsigned long __builtin_amdgcn_read_exec() { return __activemask(); }
__RH_DEVICE unsigned __builtin_amdgcn_read_exec_lo() { return static_cast<unsigned>(__activemask()); }
__RH_DEVICE unsigned __builtin_amdgcn_read_exec_hi() { return __activemask() >> 32; }

// HIP's own names for some of them.
#define __RH_WITH_FLOAT(name)                                                                     \
    __RH_DEVICE unsigned __hip_##name(int a, unsigned b) { return __builtin_amdgcn_##name(a, b); } \
    __RH_DEVICE float __hip_##name##f(int a, float b) {                                           \
        return __builtin_bit_cast(float, __builtin_amdgcn_##name(a, __builtin_bit_cast(int, b))); \
    }
__RH_WITH_FLOAT(ds_bpermute) __RH_WITH_FLOAT(ds_permute)
#undef __RH_WITH_FLOAT
__RH_DEVICE unsigned __hip_ds_swizzle(unsigned value, int pattern) { return __builtin_amdgcn_ds_swizzle(value, pattern); }
__RH_DEVICE float __hip_ds_swizzlef(float value, int pattern) {
    return __builtin_bit_cast(float, __builtin_amdgcn_ds_swizzle(__builtin_bit_cast(int, value), pattern));
}
__RH_DEVICE int __hip_move_dpp(int value, int control, int rows, int banks, bool zero) {
    return __builtin_amdgcn_mov_dpp(value, control, rows, banks, zero);
}
__RH_DEVICE unsigned __mbcnt_lo(unsigned mask, unsigned sum) { return __builtin_amdgcn_mbcnt_lo(mask, sum); }
__RH_DEVICE unsigned __mbcnt_hi(unsigned mask, unsigned sum) { return __builtin_amdgcn_mbcnt_hi(mask, sum); }
// clang-format on
