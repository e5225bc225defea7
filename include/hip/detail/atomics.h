// Atomic operations. Each is relaxed, and returns the value that it replaced.
#pragma once

#include <hip/detail/primitives.h>
#include <hip/detail/qualifiers.h>

namespace __rh {

// Compares bits, so that it treats NaNs and signed zeros as any other value.
template <typename Bits, int Scope, typename T>
__RH_DEVICE T compare_and_swap(T *address, T expected, T desired) {
    Bits seen = __builtin_bit_cast(Bits, expected);
    __hip_atomic_compare_exchange_strong(reinterpret_cast<Bits *>(address), &seen,
                                         __builtin_bit_cast(Bits, desired), __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, Scope);
    return __builtin_bit_cast(T, seen);
}

// For operations that no target has an instruction for.
template <typename Bits, typename T, typename Update>
__RH_DEVICE T atomic_update(T *address, Update update) {
    Bits *const cell = reinterpret_cast<Bits *>(address);
    Bits seen = __hip_atomic_load(cell, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    while (!__hip_atomic_compare_exchange_strong(
        cell, &seen, __builtin_bit_cast(Bits, update(__builtin_bit_cast(T, seen))),
        __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {
    }
    return __builtin_bit_cast(T, seen);
}

} // namespace __rh

#define __RH_ATOMIC(name, builtin, T, operand, scope)                             \
    __RH_REPLACEABLE __RH_DEVICE T name(T *address, T value) {                    \
        return __hip_atomic_##builtin(address, operand, __ATOMIC_RELAXED, scope); \
    }
#define __RH_SWAP(T, Bits, suffix, scope)                                                 \
    __RH_REPLACEABLE __RH_DEVICE T atomicCAS##suffix(T *address, T expected, T desired) { \
        return __rh::compare_and_swap<Bits, scope>(address, expected, desired);           \
    }
// Subtraction adds, since neither target subtracts atomically.
#define __RH_NUMBER(T, Bits, suffix, scope)                     \
    __RH_ATOMIC(atomicAdd##suffix, fetch_add, T, value, scope)  \
    __RH_ATOMIC(atomicSub##suffix, fetch_add, T, -value, scope) \
    __RH_ATOMIC(atomicMin##suffix, fetch_min, T, value, scope)  \
    __RH_ATOMIC(atomicMax##suffix, fetch_max, T, value, scope)  \
    __RH_ATOMIC(atomicExch##suffix, exchange, T, value, scope)  \
    __RH_SWAP(T, Bits, suffix, scope)
#define __RH_INTEGER(T, suffix, scope)                         \
    __RH_NUMBER(T, T, suffix, scope)                           \
    __RH_ATOMIC(atomicAnd##suffix, fetch_and, T, value, scope) \
    __RH_ATOMIC(atomicOr##suffix, fetch_or, T, value, scope)   \
    __RH_ATOMIC(atomicXor##suffix, fetch_xor, T, value, scope)
#define __RH_ATOMICS(suffix, scope)                                                              \
    __RH_INTEGER(int, suffix, scope)                                                             \
    __RH_INTEGER(unsigned, suffix, scope)                                                        \
    __RH_INTEGER(unsigned long, suffix, scope)                                                   \
    __RH_INTEGER(long long, suffix, scope)                                                       \
    __RH_INTEGER(unsigned long long, suffix, scope)                                              \
    __RH_NUMBER(float, unsigned, suffix, scope)                                                  \
    __RH_NUMBER(double, unsigned long long, suffix, scope)                                       \
    __RH_SWAP(unsigned short, unsigned short, suffix, scope)                                     \
    __RH_REPLACEABLE __RH_DEVICE unsigned atomicInc##suffix(unsigned *address, unsigned limit) { \
        return __rh_atomic_inc(address, limit);                                                  \
    }                                                                                            \
    __RH_REPLACEABLE __RH_DEVICE unsigned atomicDec##suffix(unsigned *address, unsigned limit) { \
        return __rh_atomic_dec(address, limit);                                                  \
    }

__RH_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
__RH_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)
__RH_ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP)

// AMD's fast forms fail on some kinds of memory. Here both forms work on all.
#define __RH_SAFETY(prefix, T)                                                    \
    __RH_ATOMIC(prefix##AtomicAdd, fetch_add, T, value, __HIP_MEMORY_SCOPE_AGENT) \
    __RH_ATOMIC(prefix##AtomicMin, fetch_min, T, value, __HIP_MEMORY_SCOPE_AGENT) \
    __RH_ATOMIC(prefix##AtomicMax, fetch_max, T, value, __HIP_MEMORY_SCOPE_AGENT)
__RH_SAFETY(safe, float)
__RH_SAFETY(safe, double)
__RH_SAFETY(unsafe, float)
__RH_SAFETY(unsafe, double)

__RH_DEVICE void atomicAddNoRet(float *address, float value) {
    atomicAdd(address, value);
}

#undef __RH_ATOMIC
#undef __RH_SWAP
#undef __RH_NUMBER
#undef __RH_INTEGER
#undef __RH_ATOMICS
#undef __RH_SAFETY
