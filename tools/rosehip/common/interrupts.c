#include "common/interrupts.h"

#include <signal.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/util.h"

static atomic_int latest_signal;

// `timeout` and shells send one signal twice, so only a later one means "stop at once".
static void note_signal(int number) {
    static _Atomic uint64_t first_time;
    if (atomic_exchange(&latest_signal, number) == 0) {
        first_time = rh_now();
    } else if (number != SIGPIPE && first_time != 0 && rh_now() > first_time + RH_SECOND) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void interrupts_catch(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = note_signal};
    for (size_t i = 0; i < RH_COUNT(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL); // What nohup ignores stays ignored.
    }
}

int interrupt_signal(void) {
    return latest_signal;
}
