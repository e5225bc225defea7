// The parts of the C library and of the C++ run time that a kernel can call.
#pragma once

#include <hip/detail/primitives.h>
#include <hip/detail/qualifiers.h>

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#if defined(__RH_BUFFERED_PRINTF)
// With -mprintf-kind=buffered it returns 0, or -1 for a failure.
template <typename... Values> __RH_DEVICE int printf(const char *format, Values... values) {
    return __builtin_printf(format, values...) < 0 ? -1 : 0;
}
#else
extern "C" __attribute__((device, format(printf, 1, 2))) int printf(const char *format, ...);
#endif

static __RH_DEVICE void *malloc(size_t size) {
    return __rh_malloc(size);
}
static __RH_DEVICE void free(void *pointer) {
    __rh_free(pointer);
}
static __RH_DEVICE void *memcpy(void *destination, const void *source, size_t size) {
    return __builtin_memcpy(destination, source, size);
}
static __RH_DEVICE void *memset(void *destination, int value, size_t size) {
    return __builtin_memset(destination, value, size);
}
static __RH_DEVICE clock_t clock() {
    return static_cast<clock_t>(__rh_clock());
}
[[noreturn]] static __RH_DEVICE void abort() {
    __builtin_trap();
}

// glibc's `assert` calls this.
[[noreturn]] static __RH_DEVICE void __assert_fail(const char *text, const char *file,
                                                   unsigned line, const char *function) {
    __rh_assert_fail(text, file, line, function);
}

// The tables of abstract classes point at these, though no source names them.
#if defined(__HIP_DEVICE_COMPILE__)
extern "C" [[noreturn]] __attribute__((device, weak)) void __cxa_pure_virtual() {
    __builtin_trap();
}
extern "C" [[noreturn]] __attribute__((device, weak)) void __cxa_deleted_virtual() {
    __builtin_trap();
}
#endif

namespace std {
using ::abort;
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std
