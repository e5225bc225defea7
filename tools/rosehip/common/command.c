#include "common/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

exit_code command_report(rh_status status) {
    if (status == RH_OK)
        return EXIT_PASSED;
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, rh_failure_text());
    return status == RH_BAD_ARGUMENT ? EXIT_BAD_INPUT : EXIT_CANNOT_RUN;
}

rh_status command_fail_in(rh_status status, const char *format, ...) {
    char cause[RH_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", rh_failure_text());
    char place[RH_MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return rh_fail(status, "%s: %s", place, cause);
}

error_t command_option_result(const struct argp_state *state, int key, const char *text,
                              rh_status status) {
    if (key == ARGP_KEY_ARG)
        argp_error(state, "unexpected argument '%s'", text);
    if (status == RH_OK || status == RH_NOT_FOUND)
        return status == RH_OK ? 0 : ARGP_ERR_UNKNOWN;
    // argp wraps the command's own parser in one that adds --help.
    const struct argp_option *option = state->root_argp->children[0].argp->options;
    while (option->key != key)
        option++;
    argp_error(state, "--%s: %s", option->name, rh_failure_text());
    return EINVAL;
}

static void *require_memory(void *block) {
    if (block == NULL)
        exit((int)command_report(rh_fail(RH_NO_MEMORY, "out of memory")));
    return block;
}

void *command_allocate(size_t count, size_t item_bytes) {
    return require_memory(calloc(count > 0 ? count : 1, item_bytes));
}

void *command_grow(void *items, size_t count, size_t item_bytes) {
    if ((count & (count - 1)) == 0) // The capacity is the next power of two.
        items = require_memory(reallocarray(items, count > 0 ? 2 * count : 1, item_bytes));
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}
