// Starts the runtime's own threads.
#pragma once

#include "base/status.h"

// The thread is detached, may run on all the process's CPUs, and takes none of the program's
// asynchronous signals. `name` has at most 15 bytes.
rh_status rh_thread_start(const char *name, void *(*main)(void *), void *argument);
