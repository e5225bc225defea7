// What the program's calls promise about the order of its work, whatever order it ran in.
//
// Time counts calls. Each stream has a vector clock, which lists only what the host has not yet
// waited for. The host's threads count as one, since their own synchronisation cannot be seen.
#pragma once

#include "base/list.h"
#include "check/report.h"
#include "core/event.h"

typedef struct rh_timeline rh_timeline;
typedef struct rh_clock rh_clock;

// A time in a stream, with all that comes before it in others. It holds a reference to the clock.
typedef struct {
    rh_timeline *timeline;
    uint64_t time;
    rh_clock *clock;
} rh_moment;

// A copy, fill, launch or free in a stream.
typedef struct rh_op {
    rh_moment moment;
    const char *name; // Such as "copy".
    rh_stack stack;
    uint64_t waited_at; // The first time at which the host knew that it was done, or 0.
    bool by_memory;     // It waits for a value in memory, so its calls do not tell its order.
    unsigned references;
    rh_link unwaited;                 // In its timeline.
    void (*waited)(struct rh_op *op); // Or NULL.
    struct rh_guard *guards[2];       // Of the guards.
    rh_link queued, touches;          // This and the rest are of the analysis.
    bool complete;                    // All its touches are known.
    bool unwatched;                   // A kernel that may have written anything.
    bool download, frees;
} rh_op;

uint64_t rh_order_now(void);
uint64_t rh_order_tick(void);
// For a finding about what the host is doing now.
rh_check_rank rh_order_rank(void);

// The caller gets a reference.
rh_op *rh_op_create(rh_stream *stream, const char *name, const rh_stack *stack);
void rh_op_release(rh_op *op);
// Both take an op that was made earlier than `later`.
bool rh_op_was_waited_for(const rh_op *op, const rh_op *later);
bool rh_op_precedes(const rh_op *op, const rh_op *later);

// The moment of a mark that is queued now, which the null stream's rules order like any work.
rh_moment rh_order_mark(rh_stream *stream);
// What a wait for the stream covers.
rh_moment rh_order_end(rh_stream *stream);
void rh_moment_release(rh_moment *moment);

void rh_order_follow(rh_stream *stream, const rh_moment *moment);
// The stream waits for something that is not in this process's calls.
void rh_order_await(rh_stream *stream);

void rh_order_host_waited(const rh_moment *moment);
// NULL stands for every device.
void rh_order_host_waited_device(const rh_device *device);
