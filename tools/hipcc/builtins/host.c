// Linked into a sanitized program, where --wrap puts it in front of AddressSanitizer. Under
// `rosehip check` it shows the checker each access to poisoned memory. Otherwise it only jumps on,
// so that the sanitizer's reports start at the program's own line.
#include "base/host_hooks.h"

#include <elf.h>
#include <sys/auxv.h>

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

#pragma weak rh_checker_hooks
void __real___asan_on_error(void);
int __real_munmap(void *base, size_t size);
void *__real___asan_memcpy(void *dst, const void *src, size_t size);
void *__real___asan_memmove(void *dst, const void *src, size_t size);
void *__real___asan_memset(void *dst, int value, size_t size);
void __asan_loadN(const void *address, size_t size);
void __asan_storeN(const void *address, size_t size);

// Each binary has its own.
#define WRAPPER __attribute__((visibility("hidden")))
#define JUMP __attribute__((musttail)) return

static const rh_host_hooks *hooks(void) {
    return &rh_checker_hooks != NULL ? rh_checker_hooks : NULL;
}

// A library with these hooks is not enough, since the sanitizer is in the program.
__attribute__((constructor(101))) static void announce(void) {
    const unsigned long own_segments = (unsigned long)&__ehdr_start + __ehdr_start.e_phoff;
    if (hooks() != NULL && own_segments == getauxval(AT_PHDR))
        hooks()->announce();
}

#define IS_EXPLAINED(address, size, writes) \
    (hooks() != NULL && hooks()->access(address, size, writes, __builtin_return_address(0)))

#define WRAP_REPORT(name, parameters, arguments, size, writes)      \
    void __real___asan_report_##name##_noabort parameters;          \
    WRAPPER void __wrap___asan_report_##name##_noabort parameters { \
        if (!IS_EXPLAINED(address, size, writes))                   \
            JUMP __real___asan_report_##name##_noabort arguments;   \
    }
#define WRAP_REPORTS(suffix, parameters, arguments, size)         \
    WRAP_REPORT(load##suffix, parameters, arguments, size, false) \
    WRAP_REPORT(store##suffix, parameters, arguments, size, true)

WRAP_REPORTS(1, (const void *address), (address), 1)
WRAP_REPORTS(2, (const void *address), (address), 2)
WRAP_REPORTS(4, (const void *address), (address), 4)
WRAP_REPORTS(8, (const void *address), (address), 8)
WRAP_REPORTS(16, (const void *address), (address), 16)
WRAP_REPORTS(_n, (const void *address, size_t size), (address, size), size)

// The tool turns off the sanitizer's checks of these three, since the runtime uses them too.
#define CHECK_RANGE(address, size, writes)                            \
    do {                                                              \
        if (hooks() != NULL && !IS_EXPLAINED(address, size, writes))  \
            ((writes) ? __asan_storeN : __asan_loadN)(address, size); \
    } while (0)

WRAPPER void *__wrap___asan_memcpy(void *dst, const void *src, size_t size) {
    CHECK_RANGE(src, size, false);
    CHECK_RANGE(dst, size, true);
    JUMP __real___asan_memcpy(dst, src, size);
}

WRAPPER void *__wrap___asan_memmove(void *dst, const void *src, size_t size) {
    CHECK_RANGE(src, size, false);
    CHECK_RANGE(dst, size, true);
    JUMP __real___asan_memmove(dst, src, size);
}

WRAPPER void *__wrap___asan_memset(void *dst, int value, size_t size) {
    CHECK_RANGE(dst, size, true);
    JUMP __real___asan_memset(dst, value, size);
}

WRAPPER void __wrap___asan_on_error(void) {
    if (hooks() != NULL)
        hooks()->error();
    __real___asan_on_error();
}

WRAPPER int __wrap_munmap(void *base, size_t size) {
    if (hooks() != NULL)
        hooks()->unmap(base, size);
    JUMP __real_munmap(base, size);
}
