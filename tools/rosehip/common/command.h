// What every command shares: its exit codes, its way of failing, and stopping on a signal.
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

// From here on, an interrupt, a termination, a hang-up or a closed pipe only interrupts system
// calls, so that the command can save its work. Another, a second later, ends the program.
void command_catch_signals(void);
// The latest of those signals, or 0.
int command_signal(void);

static inline bool command_interrupted(void) {
    return command_signal() != 0;
}

// Gives `count` zeroed items, or ends the program: the tool's own tables are small.
void *command_allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull));
// Adds one zeroed item to `items`, likewise.
void *command_grow(void *items, size_t count, size_t item_bytes) __attribute__((returns_nonnull));

// Gives the path of a file in the tree that this program runs from, as in "lib/libamdhip64.so.7".
rh_status command_tree_path(const char *relative, char *path, size_t size);

// Loads lib/rosehip/NAME.so of that tree, and gives the address of one of its symbols.
rh_status command_load_plug_in(const char *name, const char *symbol, void **address);

exit_code info_main(int argc, char **argv);
exit_code bench_main(int argc, char **argv);
exit_code side_main(int argc, char **argv);
exit_code verify_main(int argc, char **argv);
exit_code report_main(int argc, char **argv);
exit_code compare_main(int argc, char **argv);
exit_code trace_main(int argc, char **argv);
exit_code check_main(int argc, char **argv);
