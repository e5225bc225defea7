// A side: a child process that holds one runtime, and measures rows when asked to.
// Between requests it is stopped, so that it takes no CPU from the other side.
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "common/device.h"
#include "results/results.h"

// The child is this same program, so requests and replies travel as plain structures.
typedef struct {
    char library[PATH_MAX]; // As runtime_open takes it.
    int device;
    char pci[sizeof((device_identity){0}.pci)]; // If the runtime has this GPU, it is the device.
    bool quick;
    unsigned timeout_seconds; // For one sample.
} side_setup;

typedef struct {
    side_setup setup;
    uint32_t workload;
    uint32_t which_case;
    uint64_t size;
    uint32_t warm_ups;
    uint32_t samples; // With none at all, the reply describes the runtime and the device.
} side_request;

typedef struct {
    rh_status status;
    char failure[RH_MESSAGE_BYTES];
    double seconds[MAX_SAMPLES];
    uint64_t bytes;
    int device_count;
    device_identity device;
    char runtime[FACT_BYTES];
} side_reply;

// The child's end of the socket.
#define SIDE_SOCKET 3

typedef struct {
    side_setup setup;
    bool pin_at_once;
    pid_t pid; // 0 until the first request, and after side_finish.
    int socket;
} side;

// Starts the process if need be. One that fails or dies is ended, and the next request starts anew.
rh_status side_ask(side *self, side_request request, side_reply *reply);
// Fails when the process does not exit cleanly.
rh_status side_finish(side *self);
