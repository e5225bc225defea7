// The threads that share out a job's pieces, one thread for each CPU that the process may use.
// They start on first need and sleep when idle. The caller works too, and never waits for a worker
// that has claimed nothing, so a job finishes even when no thread can be started.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef void rh_piece_fn(void *context, uint32_t piece);

typedef struct {
    struct rh_job_slot *slot; // NULL once the job has finished.
} rh_job;

// How many threads can work at once, the caller among them.
uint32_t rh_workers_width(void);

// How many would work on a brief job now. On a busy machine that may be the caller alone.
uint32_t rh_workers_at_hand(void);

// Offers pieces 0 to count - 1, which are claimed in rising order. count is below 2^31.
// It is for jobs of a few milliseconds at most.
rh_job rh_job_start(rh_piece_fn *run, void *context, uint32_t count);
// Works on the job until all its pieces are done.
void rh_job_finish(rh_job *job);
// Both of the above, for a job of any length.
void rh_parallel_for(rh_piece_fn *run, void *context, uint32_t count);
