// Arithmetic on sizes and addresses that every layer needs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RH_KIB ((size_t)1 << 10)
#define RH_MIB ((size_t)1 << 20)
#define RH_GIB ((size_t)1 << 30)

#define RH_CACHE_LINE 64
#define RH_PAGE_BYTES (4 * RH_KIB)
#define RH_HUGE_PAGE_BYTES (2 * RH_MIB)
// No allocation is larger than the address space, and sums of two such sizes cannot overflow.
#define RH_MAX_BYTES ((size_t)1 << 47)

#define RH_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RH_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer) - offsetof(type, member)))

static inline size_t rh_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t rh_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t rh_clamp(size_t value, size_t low, size_t high) {
    return rh_min(rh_max(value, low), high);
}

static inline size_t rh_divide_up(size_t value, size_t divisor) {
    return value / divisor + (value % divisor != 0);
}

// SIZE_MAX when it overflows, which every later check of a size then refuses.
static inline size_t rh_saturating_product(size_t a, size_t b) {
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

// `unit` is a power of two.
static inline size_t rh_round_down(size_t value, size_t unit) {
    return value & ~(unit - 1);
}

static inline size_t rh_round_up(size_t value, size_t unit) {
    return rh_round_down(value + unit - 1, unit);
}

// `value` is not 0.
static inline unsigned rh_lowest_bit(uint64_t value) {
    return (unsigned)__builtin_ctzll(value);
}

static inline unsigned rh_highest_bit(uint64_t value) {
    return 63 - (unsigned)__builtin_clzll(value);
}

static inline bool rh_overlap(const void *a, size_t a_size, const void *b, size_t b_size) {
    return (uintptr_t)a < (uintptr_t)b + b_size && (uintptr_t)b < (uintptr_t)a + a_size;
}
