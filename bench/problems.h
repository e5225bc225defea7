/* Each job's input, and the answer that it must give. */
#pragma once

#include "jobs.h"

#include <stdbool.h>

typedef struct {
    job work; /* In host memory, with no output. */
    size_t input_bytes[MOST_INPUTS];
    double *expected;
    size_t output_count; /* Of floats, or of ints if the tolerance is 0. */
} problem;

typedef struct {
    const char *name;
    bool has_barriers;
    int size;
    int quick_size;
    double tolerance; /* As a share of the largest output. */
    void (*pose)(problem *posed, size_t size);
} problem_kind;

extern const problem_kind problem_kinds[JOB_COUNT];

problem problem_create(job_id id, bool quick);
void problem_destroy(problem *posed);
/* Checks every output, and reports the first that is wrong. */
bool problem_is_solved(const problem *posed, const void *output);

/* Zeroed memory. Exits if there is none. */
void *allocate(size_t count, size_t size);
