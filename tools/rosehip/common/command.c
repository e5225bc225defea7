// Exit codes, error messages and signals for every command.
#include "common/command.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/util.h"

static atomic_int latest_signal;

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

void command_catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    const struct sigaction action = {.sa_handler = note_signal};
    for (size_t i = 0; i < RH_COUNT(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL); // What nohup ignores stays ignored.
    }
}

int command_signal(void) {
    return latest_signal;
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

rh_status command_tree_path(const char *relative, char *path, size_t size) {
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL)
        return rh_fail(RH_SYSTEM_ERROR, "cannot find this program's file: %s", strerror(errno));
    if ((size_t)snprintf(path, size, "%s/%s", dirname(dirname(self)), relative) >= size)
        return rh_fail(RH_SYSTEM_ERROR, "the path of %s is too long", relative);
    return RH_OK;
}

rh_status command_load_plug_in(const char *name, const char *symbol, void **address) {
    char relative[64];
    char path[PATH_MAX];
    snprintf(relative, sizeof relative, "lib/rosehip/%s.so", name);
    RH_TRY(command_tree_path(relative, path, sizeof path));
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (library == NULL || (*address = dlsym(library, symbol)) == NULL)
        return rh_fail(RH_NOT_FOUND, "cannot load %s", dlerror());
    return RH_OK;
}
