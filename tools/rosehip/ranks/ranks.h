// This process's place in an MPI job. Alone, it is the one rank of its job.
#pragma once

#include "ranks/transport.h"
#include "results/results.h"

// Fixed once ranks_start has returned.
extern rank_place ranks;

rh_status ranks_start(void);

// Narrows `devices`, which all the ranks of a host share out, to this rank's own.
rh_status ranks_pick_device(value_list *devices);

// Adds a run that says, to rank 0, why this rank has nothing to show.
void ranks_add_failure(results *all, const char *workload, const char *reason);

// Adds the runs of all other ranks to those of rank 0. Every rank calls it.
rh_status ranks_gather(results *all);

// Waits for all ranks, since mpirun ends rank 0 as soon as another exits with a failure.
void ranks_finish(void);
