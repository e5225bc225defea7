// Lowers kernels to CPU code that runs a group of threads as one vector, with a mask for the lanes
// that are active. The steps, each in a file of its own:
//
//   flatten    makes each kernel one optimised function, still for a single thread;
//   suitable   leaves to the other route what this one cannot do;
//   shapes     finds which values differ between lanes, and how;
//   frontier   finds where lanes may be waiting while each block runs;
//   control    widens the blocks in program order, using arithmetic, memory and calls;
//   split      cuts the result at its barriers, so that a loop over groups can run each piece.
#pragma once

#include "lower/program.h"

// Changes the program's module. Returns a flat function, or NULL, for each row of the table of
// rh_vector_kernels.
list vector_prepare(const program *self);
// Changes the module again, so each instruction set needs its own copy.
void vector_write_object(const program *self, const list *flat, rh_vector_isa isa,
                         const char *path);
// An object that says that no kernel has vector code.
void vector_write_nothing(const program *self, rh_vector_isa isa, const char *path);
