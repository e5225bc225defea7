// Integer intrinsics: bit counting, bit fields, wide products and packed dot products.
#pragma once

#include <hip/detail/qualifiers.h>
#include <hip/hip_vector_types.h>

namespace __rh {

template <typename T> __RH_DEVICE T low_bits(unsigned count) {
    return (T(1) << count % (8 * sizeof(T))) - 1;
}
template <typename T> __RH_DEVICE T insert_bits(T value, T field, unsigned offset, unsigned count) {
    offset %= 8 * sizeof(T);
    return (value & ~(low_bits<T>(count) << offset)) | (field & low_bits<T>(count)) << offset;
}

__RH_DEVICE unsigned long long join_words(unsigned low, unsigned high) {
    return static_cast<unsigned long long>(high) << 32 | low;
}

// The bits from `offset` up, of which there are fewer than 32.
__RH_DEVICE long long field_of(unsigned word, unsigned offset, unsigned count, bool is_signed) {
    const long long whole = is_signed ? static_cast<long long>(static_cast<int>(word)) : word;
    const long long sign = is_signed ? 1LL << count >> 1 : 0;
    return ((whole >> offset & ((1LL << count) - 1)) ^ sign) - sign;
}

// Adds to `sum` the products of the `Bits`-wide fields of two words.
template <unsigned Bits, typename T, typename Packed>
__RH_DEVICE T dot_fields(Packed left, Packed right, T sum, bool saturate,
                         bool left_signed = T(-1) < 0, bool right_signed = T(-1) < 0) {
    const unsigned a = __builtin_bit_cast(unsigned, left), b = __builtin_bit_cast(unsigned, right);
    long long total = sum;
#pragma unroll
    for (unsigned shift = 0; shift < 32; shift += Bits)
        total += field_of(a, shift, Bits, left_signed) * field_of(b, shift, Bits, right_signed);
    const long long least = T(-1) < 0 ? -0x80000000LL : 0, most = least + 0xFFFFFFFFLL;
    return static_cast<T>(!saturate ? total : total < least ? least : total > most ? most : total);
}

} // namespace __rh

// clang-format off
__RH_DEVICE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__RH_DEVICE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__RH_DEVICE int __clz(int x) { return __builtin_clzg(static_cast<unsigned>(x), 32); }
__RH_DEVICE int __clzll(long long x) { return __builtin_clzg(static_cast<unsigned long long>(x), 64); }
__RH_DEVICE unsigned __ffs(int x) { return __builtin_ffs(x); }
__RH_DEVICE unsigned __ffsll(long long x) { return __builtin_ffsll(x); }
__RH_DEVICE unsigned __lastbit_u32_u64(unsigned long x) { return __ffsll(x) - 1; }
__RH_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__RH_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__RH_DEVICE int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__RH_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__RH_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__RH_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
__RH_DEVICE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
__RH_DEVICE unsigned __sad(int a, int b, unsigned sum) { return __usad(a ^ 0x80000000, b ^ 0x80000000, sum); }

__RH_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFF) * (b & 0xFFFFFF); }
__RH_DEVICE int __mul24(int a, int b) {
    return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8);
}
__RH_DEVICE int __mulhi(int a, int b) { return static_cast<long long>(a) * b >> 32; }
__RH_DEVICE unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
__RH_DEVICE long long __mul64hi(long long a, long long b) { return static_cast<__int128>(a) * b >> 64; }
__RH_DEVICE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return static_cast<unsigned __int128>(a) * b >> 64;
}
// clang-format on

__RH_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __rh::join_words(low, high) << shift % 32 >> 32;
}
__RH_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __rh::join_words(low, high) >> shift % 32;
}
__RH_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return shift >= 32 ? low : __funnelshift_l(low, high, shift);
}
__RH_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return shift >= 32 ? high : __funnelshift_r(low, high, shift);
}

__RH_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned result = 0;
#pragma unroll
    for (unsigned i = 0; i < 4; i++)
        result |= (__rh::join_words(low, high) >> 8 * (selectors >> 4 * i & 7) & 0xFF) << 8 * i;
    return result;
}

__RH_DEVICE unsigned __bitextract_u32(unsigned value, unsigned offset, unsigned count) {
    return value >> offset % 32 & __rh::low_bits<unsigned>(count);
}
// For a field that runs past the top, the shift wraps, as it does on AMD.
__RH_DEVICE unsigned long __bitextract_u64(unsigned long value, unsigned offset, unsigned count) {
    return count % 64 == 0 ? 0 : value << (0 - offset - count) % 64 >> (0 - count) % 64;
}
__RH_DEVICE unsigned __bitinsert_u32(unsigned value, unsigned field, unsigned offset,
                                     unsigned count) {
    return __rh::insert_bits(value, field, offset, count);
}
__RH_DEVICE unsigned long __bitinsert_u64(unsigned long value, unsigned long field, unsigned offset,
                                          unsigned count) {
    return __rh::insert_bits(value, field, offset, count);
}

// The position of the nth set bit from `base`, which counts too: upward if n > 0, else downward.
// With n = 0, `base` itself if it is set. All ones if there is no such bit.
__RH_DEVICE unsigned __fns64(unsigned long mask, unsigned base, int n) {
    if (n == 0)
        return (mask >> base & 1) != 0 ? base : ~0U;
    const int step = n > 0 ? 1 : -1;
    for (unsigned bit = base; bit < 64; bit += step)
        if ((mask >> bit & 1) != 0 && (n -= step) == 0)
            return bit;
    return ~0U;
}
__RH_DEVICE unsigned __fns32(unsigned long mask, unsigned base, int n) {
    return __fns64(mask & 0xFFFFFFFF, base, n);
}
__RH_DEVICE unsigned __fns(unsigned mask, unsigned base, int n) {
    return __fns64(mask, base, n);
}

#define __RH_DOT(Packed, Sum, bits)                                             \
    __RH_DEVICE Sum amd_mixed_dot(Packed a, Packed b, Sum sum, bool saturate) { \
        return __rh::dot_fields<bits>(a, b, sum, saturate);                     \
    }
__RH_DOT(short2, int, 16)
__RH_DOT(ushort2, unsigned, 16)
__RH_DOT(char4, int, 8)
__RH_DOT(uchar4, unsigned, 8)
__RH_DOT(int, int, 4)
__RH_DOT(unsigned, unsigned, 4)
#undef __RH_DOT
