#include "base/bell.h"

#include "base/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void rh_bell_sleep(rh_bell *bell, uint32_t ticket, uint64_t nanoseconds) {
    const struct timespec timeout = rh_timespec(nanoseconds);
    syscall(SYS_futex, &bell->word, FUTEX_WAIT, ticket, nanoseconds == RH_FOREVER ? NULL : &timeout,
            NULL, 0);
}

void rh_bell_ring_slowly(rh_bell *bell, uint32_t word) {
    // If the word has moved on, another ringer is waking the same listeners.
    if (atomic_compare_exchange_strong(&bell->word, &word, word + 1))
        syscall(SYS_futex, &bell->word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
