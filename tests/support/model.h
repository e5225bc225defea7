// A seeded model test: random work over several streams and every kind of memory, which a plain
// reference follows step by step.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t seed;
    size_t steps;
    size_t buffer_bytes; // The largest.
    int device_count;    // How many devices the streams and buffers are spread over.
} test_model_plan;

// Any number of threads may run one each.
void test_model_run(test_model_plan plan);
