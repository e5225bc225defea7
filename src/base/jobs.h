// The table of jobs under way, and how threads claim their pieces. For workers.c.
#pragma once

#include "base/workers.h"

#include <stdbool.h>

// Deals the pieces into as many shares, each a run of neighbours. Gives NULL when the table is
// full.
rh_job_slot *rh_jobs_open(rh_piece_fn *run, void *context, uint32_t count, uint32_t shares);
// Works on the job from seat 0 until all its pieces are done.
void rh_jobs_close(rh_job_slot *slot);

bool rh_jobs_any_open(void);
bool rh_jobs_any_unclaimed(void);
// Works on one job, in the seat's own share or in all of them. Returns whether it found a piece.
bool rh_jobs_work(unsigned seat, bool steals);

// In the child of a fork, which has none of the jobs' threads.
void rh_jobs_forget(void);
