#include "base/lock.h"

#include "base/clock.h"
#include "base/wait.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

// A holder that is running is done by then, even with a call to the driver.
#define SPIN (5 * RH_MICROSECOND)
// Each look takes the line from the holder, who may well want the lock again.
#define TURNS_PER_LOOK 8
// A holder that is interrupted between the two steps of its release wakes nobody who came
// meanwhile.
#define LONGEST_SLEEP (4 * RH_MILLISECOND)

void rh_lock_take_slowly(rh_lock *lock) {
    for (rh_spin spin = {.nanoseconds = SPIN}; rh_spin_again(&spin);)
        if (spin.turns % TURNS_PER_LOOK == 0 && lock->word == RH_LOCK_FREE && rh_lock_try(lock))
            return;
    const struct timespec timeout = rh_timespec(LONGEST_SLEEP);
    while (atomic_exchange(&lock->word, RH_LOCK_WANTED) != RH_LOCK_FREE)
        syscall(SYS_futex, &lock->word, FUTEX_WAIT_PRIVATE, RH_LOCK_WANTED, &timeout, NULL, 0);
}

void rh_lock_wake(rh_lock *lock) {
    syscall(SYS_futex, &lock->word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
