// What comes before each access of a sanitized kernel that may reach the program's memory: the
// checker if there is one, and otherwise AddressSanitizer's own test.
#include "kernel/cpu_code.h"

// AddressSanitizer's layout on x86-64 Linux: a byte of marks for each 8, which is 0 if all are
// good.
#define MARKS ((const volatile char *)0x7FFF8000)
#define GRANULE 8
// A longer access could have a whole poisoned stretch between its ends.
#define SHORT_BYTES 16

#define INLINED __attribute__((always_inline))

void __asan_loadN(const void *address, size_t size);
void __asan_storeN(const void *address, size_t size);

static _Thread_local rh_watch *current;

INLINED void __rh_watch_enter(const rh_block *block) {
    current = block->watch;
}

INLINED rh_watch *__rh_watch_current(void) {
    return current;
}

static INLINED bool extends_run(rh_window *window, uint32_t site, uintptr_t start, size_t size) {
    if (window->site != site || window->run_end != start || size > window->end - start)
        return false;
    window->run_end = start + size;
    return true;
}

// The calls must stay apart, since their return addresses are what names a line.
INLINED void __rh_watch(rh_watch *watch, uint32_t site, const void *address, size_t size,
                        rh_access_mode mode, bool one_granule) {
    const uintptr_t first = (uintptr_t)address;
    if (__builtin_expect(watch != NULL, 0)) {
        if (__builtin_expect(extends_run(&watch->windows[site % RH_WINDOWS], site, first, size), 1))
            return;
        __attribute__((nomerge)) if (watch->tell(address, size, mode, site))
            return;
    }
    if (__builtin_expect(size - 1 < SHORT_BYTES && MARKS[first / GRANULE] == 0 &&
                             (one_granule || MARKS[(first + size - 1) / GRANULE] == 0),
                         1))
        return;
    if (mode == RH_MODE_READ || mode == RH_MODE_POLL) {
        __attribute__((nomerge)) __asan_loadN(address, size);
    } else {
        __attribute__((nomerge)) __asan_storeN(address, size);
    }
}
