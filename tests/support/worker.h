// What the runner asks of a worker process.
#pragma once

#include "support/test.h"

typedef enum { TEST_PASSED, TEST_SKIPPED, TEST_FAILED, TEST_VERDICT_COUNT } test_verdict;

#define TEST_REASON_BYTES 120

typedef struct {
    test_verdict verdict;
    char reason[TEST_REASON_BYTES];
} test_result;

// Runs one test in this process. Standard output must be a file that can be read back.
test_result test_run(const test_case *test);

// The text of a file from an offset on, which the caller frees.
char *test_read_from(int file, long offset);
