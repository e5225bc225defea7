// Runs one test under cmocka, and serves the checks that it makes.
#include "support/worker.h"

#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

// A table that is wrong in every row is explained by its first few.
#define MAX_COMPLAINTS_SHOWN 12

static const test_case *current;
static pid_t test_thread;
static long output_start;
static test_result result;
static atomic_uint complaints;
static _Thread_local char context[256];

// cmocka puts its own handlers on these around each test. That would hide a sanitizer's report
// and remove the runtime's handler, so the process's own are carried across.
static const int fault_signals[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};
static struct sigaction fault_handlers[RH_COUNT(fault_signals)];

static void save_fault_handlers(void) {
    for (size_t i = 0; i < RH_COUNT(fault_signals); i++)
        sigaction(fault_signals[i], NULL, &fault_handlers[i]);
}

static void restore_fault_handlers(void) {
    for (size_t i = 0; i < RH_COUNT(fault_signals); i++)
        sigaction(fault_signals[i], &fault_handlers[i], NULL);
}

static void run_current(void **state) {
    (void)state;
    restore_fault_handlers();
    current->run();
    save_fault_handlers();
    assert_int_equal(complaints, 0);
}

test_result test_run(const test_case *test) {
    current = test;
    test_thread = gettid();
    output_start = lseek(STDOUT_FILENO, 0, SEEK_END);
    result = (test_result){TEST_PASSED, ""};
    context[0] = '\0';

    const struct CMUnitTest group[] = {{.name = test->name, .test_func = run_current}};
    save_fault_handlers();
    const bool failed = cmocka_run_group_tests_name(test->file, group, NULL, NULL) != 0;
    restore_fault_handlers();
    fflush(stdout);

    if (failed || complaints > 0)
        result.verdict = TEST_FAILED;
    return result;
}

void test_complain(const char *file, int line, const char *condition, const char *format, ...) {
    if (complaints++ >= MAX_COMPLAINTS_SHOWN)
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "%s:%d: %s%s%s (expected %s)\n", file, line, context,
            context[0] != '\0' ? ": " : "", text, condition);
}

void test_stop(void) {
    if (gettid() == test_thread)
        fail();
    _exit(EXIT_FAILURE);
}

bool test_has_complaints(void) {
    return complaints > 0;
}

void test_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.reason, sizeof result.reason, format, arguments);
    va_end(arguments);
}

void test_skip(const char *reason) {
    result.verdict = TEST_SKIPPED;
    test_note("%s", reason);
    save_fault_handlers();
    skip();
    abort();
}

void test_context(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

char *test_read_from(int file, long offset) {
    const size_t size = (size_t)(lseek(file, 0, SEEK_END) - offset);
    char *text = calloc(size + 1, 1);
    if (text == NULL || pread(file, text, size, offset) < 0)
        abort();
    return text;
}

const char *test_output(void) {
    static char *text;
    fflush(stdout);
    free(text);
    text = test_read_from(STDOUT_FILENO, output_start);
    // cmocka's own lines end with the test's name.
    const char *name = strstr(text, "[ RUN      ]");
    return name != NULL ? strchr(name, '\n') + 1 : text;
}

bool test_printed(const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return strstr(test_output(), text) != NULL;
}

pid_t test_spawn(void (*body)(void *), void *argument) {
    fflush(NULL);
    const pid_t child = fork();
    RH_REQUIRE(child >= 0, "fork failed");
    if (child == 0) {
        complaints = 0;
        body(argument);
        fflush(NULL);
        _exit(complaints > 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    return child;
}

int test_fork(void (*body)(void *), void *argument) {
    const pid_t child = test_spawn(body, argument);
    int status;
    RH_REQUIRE(waitpid(child, &status, 0) == child, "waitpid failed");
    return status;
}

const char *test_path(const char *relative) {
    static char path[PATH_MAX];
    RH_REQUIRE(realpath("/proc/self/exe", path) != NULL, "this program has no path");
    char *name = strrchr(path, '/') + 1;
    snprintf(name, sizeof path - (size_t)(name - path), "%s", relative);
    return path;
}
