// Runs a user's program with a log in shared memory, which its runtime fills.
#pragma once

#include "common/command.h"

// The arguments `[-o FILE] -- PROGRAM [ARGUMENT...]`.
typedef struct {
    const char *output; // Or NULL.
    char **program;
} child_request;

child_request child_parse(int argc, char **argv, const struct argp_option *options,
                          const char *documentation);

// Checks that the output can be written, makes a log of zeros, and names it in the variable.
rh_status child_prepare(const child_request *asked, const char *variable, size_t size,
                        const void **log);

// Gives the status that a shell would. False, with a message, if the program could not be started.
bool child_run(const child_request *asked, exit_code *code);
