#include "base/status.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char failure_text[RH_MESSAGE_BYTES];

static atomic_flag fault_claimed = ATOMIC_FLAG_INIT;
static char fault_text[RH_MESSAGE_BYTES]; // Written once, before fault_status.
static _Atomic rh_status fault_status;

rh_status(rh_fail)(rh_status status, const char *format, ...) {
    char text[RH_MESSAGE_BYTES]; // An argument may be the previous text.
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(failure_text, text, sizeof text);
    return status;
}

const char *rh_failure_text(void) {
    return failure_text;
}

rh_status(rh_out_of_records)(void) {
    return rh_fail(RH_NO_MEMORY, "the host has no memory left for the runtime's records");
}

rh_status rh_fault_note(rh_status status) {
    if (status >= RH_FORKED && !atomic_flag_test_and_set(&fault_claimed)) {
        memcpy(fault_text, failure_text, sizeof fault_text);
        atomic_store(&fault_status, status);
    }
    return status;
}

rh_status rh_fault(void) {
    const rh_status status = atomic_load_explicit(&fault_status, memory_order_acquire);
    return status == RH_OK ? RH_OK : rh_fail(status, "%s", fault_text);
}
