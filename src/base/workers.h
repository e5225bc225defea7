// The threads that share out a job's pieces, one thread for each CPU that the process may use.
// They start on first need and sleep when idle. The caller works too, and never waits for a worker
// that has claimed nothing, so a job finishes even when no thread can be started.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void rh_piece_fn(void *context, uint32_t piece);

typedef struct rh_job_slot rh_job_slot;

typedef struct {
    rh_job_slot *slot; // NULL once the job has finished.
    bool lasts;
} rh_job;

typedef enum {
    RH_JOB_BRIEF,   // A few milliseconds at most. It calls on as many workers as are at hand.
    RH_JOB_LONG,    // It calls on them all.
    RH_JOB_ORDERED, // Long, and its pieces start in rising order, so each may wait for earlier
                    // ones.
} rh_job_kind;

// How many threads can work at once, the caller among them.
uint32_t rh_workers_width(void);

// How many would work on a brief job now. On a busy machine that may be the caller alone.
uint32_t rh_workers_at_hand(void);

// Whether most of them are awake, so that a job would have little waking to pay for.
bool rh_workers_awake(void);
// Wakes the workers for a job on so many threads that starts within 200 us. Waking takes 50 to 100.
void rh_workers_rouse(uint32_t threads);
// Has those at hand wake each other, which takes longer but costs the caller little. Returns
// whether any is there yet.
bool rh_workers_gather(void);

// Offers pieces 0 to count - 1; count is below 2^31. Unless they are ordered, each thread starts on
// the same stretch of them as in the job before.
rh_job rh_job_start(rh_piece_fn *run, void *context, uint32_t count, rh_job_kind kind);
// Works on the job until all its pieces are done.
void rh_job_finish(rh_job *job);
// Both of the above, for an ordered job.
void rh_parallel_for(rh_piece_fn *run, void *context, uint32_t count);
