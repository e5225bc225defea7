// Tells AddressSanitizer which of the runtime's bytes a program may touch. Whether it is present is
// known only at run time, since a sanitized program loads the same libraries as any other.
//
// It marks groups of RH_POISON_GRANULE bytes, of which only the first so many can be good.
#pragma once

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <stdbool.h>

#pragma weak __asan_poison_memory_region
#pragma weak __asan_unpoison_memory_region
#pragma weak __lsan_register_root_region

#define RH_POISON_GRANULE 8

static inline bool rh_poison_works(void) {
    return __builtin_expect(__asan_poison_memory_region != NULL, 0);
}

static inline void rh_poison(const void *base, size_t size) {
    if (rh_poison_works())
        __asan_poison_memory_region(base, size);
}

// Marks outlast a mapping, so this must come before the memory is unmapped.
static inline void rh_unpoison(const void *base, size_t size) {
    if (rh_poison_works())
        __asan_unpoison_memory_region(base, size);
}

// The search for leaks reads no mapping of ours, so it would miss the pointers that one holds.
static inline void rh_show_to_leak_search(const void *base, size_t size) {
    if (__lsan_register_root_region != NULL)
        __lsan_register_root_region(base, size);
}
