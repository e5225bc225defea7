#include "base/wait.h"

#include "base/clock.h"

#include <immintrin.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HAS_SLEEPER (UINT32_C(1) << 31)
// A pause takes about 40 ns, so the clock is read every microsecond or so.
#define TURNS_PER_CLOCK_READ 32
#define NAP (50 * RH_MICROSECOND)

bool rh_spin_again(rh_spin *spin) {
    if (spin->nanoseconds == 0)
        return false;
    _mm_pause();
    if (++spin->turns % TURNS_PER_CLOCK_READ != 0)
        return true;
    const uint64_t now = rh_now();
    if (spin->deadline == 0)
        spin->deadline = now + spin->nanoseconds;
    if (now >= spin->deadline)
        spin->nanoseconds = 0;
    return true;
}

void rh_nap(uint64_t nanoseconds) {
    const struct timespec nap = rh_timespec(nanoseconds);
    nanosleep(&nap, NULL);
}

void rh_spin_or_nap(rh_spin *spin) {
    if (!rh_spin_again(spin))
        rh_nap(NAP);
}

void rh_latch_set(rh_latch *latch, uint32_t count) {
    atomic_store_explicit(&latch->word, count, memory_order_relaxed);
}

void rh_latch_count_down(rh_latch *latch, uint32_t count) {
    // The latch may be gone by the wake-up, which then costs some other futex a spurious one.
    if (atomic_fetch_sub(&latch->word, count) == (HAS_SLEEPER | count))
        syscall(SYS_futex, &latch->word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

bool rh_latch_open(const rh_latch *latch) {
    return (atomic_load_explicit(&latch->word, memory_order_acquire) & ~HAS_SLEEPER) == 0;
}

void rh_latch_wait(rh_latch *latch, uint64_t spin_nanoseconds) {
    rh_spin spin = {.nanoseconds = spin_nanoseconds};
    while (!rh_latch_open(latch)) {
        if (rh_spin_again(&spin))
            continue;
        const uint32_t word = atomic_fetch_or(&latch->word, HAS_SLEEPER) | HAS_SLEEPER;
        if (word != HAS_SLEEPER)
            syscall(SYS_futex, &latch->word, FUTEX_WAIT_PRIVATE, word, NULL, NULL, 0);
    }
}
