// How every command fails: its exit codes and its messages.
#pragma once

#include <argp.h>
#include <stdbool.h>

#include "base/status.h"

typedef enum {
    EXIT_PASSED = 0,
    EXIT_FINDING = 1, // The command ran, and found wrong bytes, a failed row or a regression.
    EXIT_BAD_INPUT = 2,
    EXIT_CANNOT_RUN = 3,
    EXIT_INTERRUPTED = 130,
} exit_code;

// Gives the exit code that fits `status`. For a failure, it prints the text of the latest rh_fail.
exit_code command_report(rh_status status);

static inline exit_code command_worse(exit_code a, exit_code b) {
    return a > b ? a : b;
}

// Puts a place, and a colon, before the text of the latest rh_fail. Returns `status`.
rh_status command_fail_in(rh_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Turns what came of reading an option's value into argp's terms: RH_NOT_FOUND is for a key that
// is no option, and any other failure ends the program with a usage error.
error_t command_option_result(const struct argp_state *state, int key, const char *text,
                              rh_status status);

// Gives `count` zeroed items, or ends the program: the tool's own tables are small.
void *command_allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
// Adds one zeroed item to `items`, likewise.
void *command_grow(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

exit_code info_main(int argc, char **argv);
exit_code bench_main(int argc, char **argv);
exit_code side_main(int argc, char **argv);
exit_code verify_main(int argc, char **argv);
exit_code report_main(int argc, char **argv);
exit_code compare_main(int argc, char **argv);
exit_code trace_main(int argc, char **argv);
exit_code check_main(int argc, char **argv);
