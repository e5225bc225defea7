// What the user asked `verify` for.
#pragma once

#include "common/values.h"
#include "results/results.h"
#include "verify/soak.h"

#define ANY_GPU_COUNT UINT64_MAX

typedef struct {
    soak_plan plan;
    double seconds;
    uint64_t seed;
    uint64_t threads; // For each device.
    uint64_t expected_gpus;
    value_list devices; // Empty for all.
    bool cpu;
    bool direct;
} verify_options;

// Ends the program on a usage error.
void verify_options_parse(int argc, char **argv, verify_options *options);

// The command whose first copy is the one that `seed` decides.
long_text verify_repeat_command(const verify_options *options, int device, uint64_t seed);
