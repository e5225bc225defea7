// Lowers kernels to CPU code that runs a group of threads as one vector, with a mask for the lanes
// that are active. The steps, each in a file of its own:
//
//   flatten    makes each kernel one optimised function, still for a single thread;
//   halves     joins the shuffles of the two halves of a 64-bit value;
//   sized      picks the size of block for which a short kernel gets a form of its own;
//   suitable   leaves to the other route what this one cannot do;
//   waits      finds, for that, the loops in which a thread may wait for another;
//   exchange   settles the races in shared memory that kernels get away with on a GPU;
//   locality   fetches data ahead, and has groups take turns in grid-stride loops;
//   barriers   moves each barrier down to the code that needs it;
//   shapes     finds which values differ between lanes, and how;
//   frontier   finds where lanes may be waiting while each block runs;
//   together   finds whether all groups pass the same barriers;
//   locals     interleaves the lanes' copies of local arrays;
//   indices    rewrites the indices that might wrap around into ones that cannot;
//   bundles    brings together the accesses to the fields of one record;
//   pending    finds the atomic additions that can be left for later;
//   control    widens the blocks in program order, using arithmetic, memory and calls;
//   split      cuts the result at its barriers, so that a loop over groups can run each piece;
//   entry      builds those loops;
//   trees      lets the warps of a sized form share the steps of their reductions;
//   unread     drops the stores to shared memory that a sized form never reads again;
//   demand     trims the shuffles of what comes out to the lanes that are read;
//   masks      steers the code generator round a fault of its own.
#pragma once

#include "lower/image.h"
#include "lower/vector/flatten.h"

typedef struct {
    flat_forms flat; // Those that are fit to use.
    bool is_for_short_grids, never_waits;
    bool exchanges;        // Its lanes may rely on running in lockstep.
    bool skips_whole_avx2; // The ragged form serves in its place.
    bool is_serial;        // A plain loop over its threads beats vectors.
} vector_source;

// Changes the program's module. Returns one for each kernel.
const vector_source *vector_prepare(const program *self);
// Changes the module again, so each form needs its own copy.
void vector_write_object(const program *self, const vector_source *sources, vector_form form,
                         const char *path);
// An object that says that no kernel has this form.
void vector_write_nothing(const program *self, vector_form form, const char *path);
