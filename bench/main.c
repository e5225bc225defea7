// Checks and times the jobs on the side that it is linked with. Prints one line for each.
#include "problems.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// A batch this long hides the cost of the wait that ends it.
#define BATCH_SECONDS 0.02
#define MOST_BATCHES 7
// A slow side gets fewer batches.
#define JOB_SECONDS 0.5

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static long total_runs;

static double time_batch(const job *work, int runs) {
    total_runs += runs;
    const double start = now();
    for (int i = 0; i < runs; i++) {
        side_queue(work);
        if (work->id == AWAITED_LAUNCH)
            side_wait();
    }
    side_wait();
    return now() - start;
}

// The seconds that one run takes in the fastest batch.
static double time_job(const job *work) {
    const double start = now();
    int runs = 1;
    double best = time_batch(work, runs);
    while (best < BATCH_SECONDS)
        best = time_batch(work, runs *= 2);
    for (int i = 1; i < MOST_BATCHES && now() - start < JOB_SECONDS; i++) {
        const double seconds = time_batch(work, runs);
        best = seconds < best ? seconds : best;
    }
    return best / runs;
}

static bool run_job(job_id id, bool quick) {
    problem posed = problem_create(id, quick);
    const size_t output_bytes = posed.output_count * sizeof(float);
    void *output = memset(allocate(output_bytes, 1), 0xFF, output_bytes); // No job's answer.
    job work = posed.work;
    for (size_t i = 0; i < MOST_INPUTS && work.inputs[i] != NULL; i++)
        work.inputs[i] = side_upload(work.inputs[i], posed.input_bytes[i]);
    work.output = side_upload(output, output_bytes);

    total_runs = 0;
    const double first = time_batch(&work, 1);
    const double seconds = quick ? first : time_job(&work);
    side_download(output, work.output, output_bytes);
    if (id >= EMPTY_LAUNCH) // The count started at -1.
        posed.expected[0] = (double)total_runs - 1;
    const bool solved = problem_is_solved(&posed, output);
    printf("%s\t%s\t%.6g\t%s\n", problem_kinds[id].name,
           id >= EMPTY_LAUNCH               ? "launch"
           : problem_kinds[id].has_barriers ? "barriers"
                                            : "plain",
           seconds * 1e6, solved ? "right" : "wrong");

    side_release(work.output);
    for (size_t i = 0; i < MOST_INPUTS && work.inputs[i] != NULL; i++)
        side_release(work.inputs[i]);
    free(output);
    problem_destroy(&posed);
    return solved;
}

static job_id find_job(const char *name) {
    for (job_id id = 0; id < JOB_COUNT; id++)
        if (strcmp(problem_kinds[id].name, name) == 0)
            return id;
    errx(2, "there is no job named %s\nusage: --list | [--quick] [JOB...]", name);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "--list") == 0) {
        for (job_id id = 0; id < JOB_COUNT; id++)
            puts(problem_kinds[id].name);
        return EXIT_SUCCESS;
    }
    const bool quick = count > 1 && strcmp(arguments[1], "--quick") == 0;
    const int first_name = quick ? 2 : 1;
    bool chosen[JOB_COUNT] = {false};
    for (int i = first_name; i < count; i++)
        chosen[find_job(arguments[i])] = true;

    printf("# Microseconds on %s\n", side_open());
    bool solved = true;
    for (job_id id = 0; id < JOB_COUNT; id++)
        if (chosen[id] || count == first_name)
            solved &= run_job(id, quick);
    return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
