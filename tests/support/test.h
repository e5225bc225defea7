// How a test is declared, and how it checks. A program needs no main: the runner brings one.
//
// Tests run in order in a worker process. One that fails, crashes or hangs costs only itself,
// because the next starts in a new worker. What a test prints is shown only if it fails.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define RH_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

typedef enum {
    TEST_SHARED, // Shares its worker, so it leaves the runtime as it found it.
    TEST_ALONE,  // Has a process that has made no call yet, and which must then exit cleanly.
    TEST_HEAVY,  // Alone too, and takes seconds or gigabytes. --light leaves it out.
} test_mode;

typedef struct test_case {
    const char *file;
    const char *name;
    void (*run)(void);
    test_mode mode;
    struct test_case *next;
} test_case;

void test_register(test_case *test);

#define RH_DECLARE_TEST(name, mode)                                  \
    static void name(void);                                          \
    __attribute__((constructor)) static void register_##name(void) { \
        static test_case test = {__FILE__, #name, name, mode, NULL}; \
        test_register(&test);                                        \
    }                                                                \
    static void name(void)

#define RH_TEST(name) RH_DECLARE_TEST(name, TEST_SHARED)
#define RH_TEST_ALONE(name) RH_DECLARE_TEST(name, TEST_ALONE)
#define RH_TEST_HEAVY(name) RH_DECLARE_TEST(name, TEST_HEAVY)

// Both may be used from any thread. RH_EXPECT lets the test go on, so a table shows every bad row.
#define RH_EXPECT(condition, ...) \
    ((condition) ? (void)0 : test_complain(__FILE__, __LINE__, #condition, __VA_ARGS__))
#define RH_REQUIRE(condition, ...) \
    ((condition) ? (void)0         \
                 : (test_complain(__FILE__, __LINE__, #condition, __VA_ARGS__), test_stop()))

void test_complain(const char *file, int line, const char *condition, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
_Noreturn void test_stop(void);
bool test_has_complaints(void);

// A line that the summary shows beside the test's name, even when it passes.
void test_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Ends the test as skipped, which the summary counts apart from the passes.
_Noreturn void test_skip(const char *reason);

// Names the table row that is being checked, for any complaint from this thread that follows.
void test_context(const char *format, ...) __attribute__((format(printf, 1, 2)));

// What this test has written to stdout and stderr so far. Valid until the next call.
const char *test_output(void);
bool test_printed(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define EXPECT_LOGGED(...) RH_EXPECT(test_printed(__VA_ARGS__), "the log leaves out the cause")

// Runs `body` in a forked child, whose complaints count. Returns its status, as waitpid gives it.
int test_fork(void (*body)(void *), void *argument);
// The same without the wait.
pid_t test_spawn(void (*body)(void *), void *argument);

// The full name of a file, given from the folder of this program. Valid until the next call.
const char *test_path(const char *relative);
