// The main of every test program: chooses tests, watches their workers and sums up.
#include "support/clock.h"
#include "support/worker.h"

#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// The end of a failed test's output is where the cause is.
#define MAX_OUTPUT_SHOWN 8000

static const char usage[] =
    "usage: %s [--list] [--verbose] [--light] [--timeout SECONDS] [WORD | ^WORD]...\n"
    "Runs the tests whose file or name holds some WORD and no ^WORD.\n"
    "--light leaves out those that take seconds or gigabytes.\n";

static struct {
    bool list;
    bool verbose;
    bool light;
    double timeout_seconds;
} options = {.timeout_seconds = 120};

typedef struct {
    pid_t process;
    int results; // A pipe, with one test_result for each test and its end when the worker exits.
    int output;
} worker;

static test_case *registered;
static unsigned totals[TEST_VERDICT_COUNT];

void test_register(test_case *test) {
    static test_case **last = &registered;
    *last = test;
    last = &test->next;
}

static bool is_chosen(const test_case *test, char **words) {
    bool any_wanted = false, wanted = false;
    for (; *words != NULL; words++) {
        const bool unwanted = **words == '^';
        const char *word = *words + unwanted;
        const bool matches = strstr(test->name, word) != NULL || strstr(test->file, word) != NULL;
        if (unwanted && matches)
            return false;
        any_wanted |= !unwanted;
        wanted |= matches;
    }
    return (wanted || !any_wanted) && !(options.light && test->mode == TEST_HEAVY);
}

// Those that share a worker come first, since a start on a GPU takes most of a second.
static test_case *choose_tests(char **words) {
    test_case *shared = NULL, *alone = NULL, **shared_end = &shared, **alone_end = &alone;
    for (test_case *test = registered; test != NULL; test = test->next) {
        if (!is_chosen(test, words))
            continue;
        test_case ***end = test->mode == TEST_SHARED ? &shared_end : &alone_end;
        **end = test;
        *end = &test->next;
    }
    *alone_end = NULL;
    *shared_end = alone;
    return shared;
}

static bool ends_worker(const test_case *test) {
    return test->next == NULL || test->next->mode != TEST_SHARED;
}

static _Noreturn void work(const test_case *test, int results, int output) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    for (;; test = test->next) {
        const test_result result = test_run(test);
        if (write(results, &result, sizeof result) < 0 || result.verdict == TEST_FAILED)
            _exit(EXIT_FAILURE);
        if (ends_worker(test))
            exit(EXIT_SUCCESS); // Leak checks run now.
    }
}

static worker worker_start(const test_case *first) {
    int ends[2];
    worker started = {.output = memfd_create("test output", MFD_CLOEXEC)};
    fflush(stdout);
    if (started.output < 0 || fcntl(started.output, F_SETFL, O_APPEND) != 0 ||
        pipe2(ends, O_CLOEXEC) != 0 || (started.process = fork()) < 0) {
        perror("cannot start a worker");
        exit(EXIT_FAILURE);
    }
    if (started.process == 0)
        work(first, ends[1], started.output);
    close(ends[1]);
    started.results = ends[0];
    return started;
}

static bool worker_answers_in_time(const worker *self) {
    struct pollfd results = {self->results, POLLIN, 0};
    return poll(&results, 1, (int)(options.timeout_seconds * 1000)) > 0;
}

// Waits for the worker's end, and fails a result that was good if that end was not.
static void worker_finish(worker *self, bool hung, test_result *result) {
    const bool was_good = result->verdict != TEST_FAILED;
    hung = hung || (was_good && !worker_answers_in_time(self));
    int status = 0;
    if (hung)
        kill(self->process, SIGKILL);
    waitpid(self->process, &status, 0);
    kill(-self->process, SIGKILL); // Whatever children it left.
    self->process = 0;
    if (status == 0)
        return;
    result->verdict = TEST_FAILED;
    const char *how = hung ? "hung" : WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed";
    snprintf(result->reason, sizeof result->reason, "%s%s", how, was_good ? " at exit" : "");
}

static test_result worker_await(worker *self, const test_case *test) {
    test_result result = {TEST_FAILED, "exited early"};
    const bool hung = !worker_answers_in_time(self);
    const bool answered = !hung && read(self->results, &result, sizeof result) == sizeof result;
    if (!answered || result.verdict == TEST_FAILED || ends_worker(test))
        worker_finish(self, hung, &result);
    return result;
}

static void print_output(const worker *self, const test_case *test) {
    char *text = test_read_from(self->output, 0);
    char heading[256];
    snprintf(heading, sizeof heading, "[ RUN      ] %s\n", test->name);
    char *start = strstr(text, heading);
    if (start == NULL)
        start = text;
    if (!options.verbose && strlen(start) > MAX_OUTPUT_SHOWN)
        start += strlen(start) - MAX_OUTPUT_SHOWN;
    for (char *line; (line = strsep(&start, "\n")) != NULL;) {
        const bool is_cmockas = line[0] == '[' && strlen(line) > 11 && line[11] == ']';
        if (line[0] != '\0' && !is_cmockas && strstr(line, "FAILED TEST(S)") == NULL)
            printf("      %s\n", line);
    }
    free(text);
}

static void report(const worker *self, const test_case *test, const test_result *result,
                   double seconds) {
    static const char *const labels[] = {"ok", "skip", "FAIL"};
    totals[result->verdict]++;
    if (result->verdict == TEST_PASSED && result->reason[0] == '\0' && !options.verbose)
        return;
    printf("%-5s %s (%.2f s) %s\n", labels[result->verdict], test->name, seconds, result->reason);
    if (result->verdict == TEST_FAILED)
        print_output(self, test);
    fflush(stdout);
}

// Returns the test after the last one that the worker reached.
static const test_case *run_in_one_worker(const test_case *test) {
    worker self = worker_start(test);
    for (; self.process != 0; test = test->next) {
        const double start = test_seconds();
        const test_result result = worker_await(&self, test);
        report(&self, test, &result, test_seconds() - start);
    }
    close(self.results);
    close(self.output);
    return test;
}

static bool parse_options(int argc, char **argv) {
    static const struct option known[] = {{"list", no_argument, NULL, 'l'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"light", no_argument, NULL, 'q'},
                                          {"timeout", required_argument, NULL, 't'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "v", known, NULL)) != -1;) {
        options.list |= option == 'l';
        options.verbose |= option == 'v';
        options.light |= option == 'q';
        if (option == 't')
            options.timeout_seconds = strtod(optarg, NULL);
        if (option == '?' || options.timeout_seconds <= 0)
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    if (!parse_options(argc, argv)) {
        fprintf(stderr, usage, argv[0]);
        return 2;
    }
    const test_case *test = choose_tests(argv + optind);
    if (test == NULL) {
        fprintf(stderr, "no test matches\n");
        return 2;
    }
    if (options.list) {
        for (; test != NULL; test = test->next)
            printf("%s: %s\n", test->file, test->name);
        return 0;
    }
    const double start = test_seconds();
    while (test != NULL)
        test = run_in_one_worker(test);
    printf("%u passed, %u skipped, %u failed in %.1f s\n", totals[TEST_PASSED],
           totals[TEST_SKIPPED], totals[TEST_FAILED], test_seconds() - start);
    return totals[TEST_FAILED] > 0;
}
