// Descriptors that the runtime keeps or hands out. None has the number of a standard stream: where
// the program has closed that, the file would get its output.
#pragma once

#include "base/status.h"

// Takes the result of a call that opens a file, and gives what to use instead: -1 with errno set,
// if that call or the move failed.
int rh_descriptor_lift(int opened);
rh_status rh_descriptor_copy(int descriptor, int *out);
