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

static rh_watch_fn *_Atomic watch;

static INLINED rh_watch_fn *watcher(void) {
    return __c11_atomic_load(&watch, __ATOMIC_RELAXED);
}

INLINED void __rh_watch_enter(const rh_block *block) {
    if (block->watch != watcher())
        __c11_atomic_store(&watch, block->watch, __ATOMIC_RELAXED);
}

// The calls must stay apart, since their return addresses are what names a line.
INLINED void __rh_watch(const void *address, size_t size, rh_access_mode mode, bool one_granule) {
    rh_watch_fn *const told = watcher();
    if (__builtin_expect(told != NULL, 0)) {
        __attribute__((nomerge)) if (told(address, size, mode))
            return;
    }
    const uintptr_t first = (uintptr_t)address;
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
