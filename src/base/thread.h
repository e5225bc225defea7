// Starts the runtime's own threads.
#pragma once

#include "base/status.h"

#include <stdbool.h>

// The thread is detached, may run on all the process's CPUs, and takes none of the program's
// asynchronous signals. `name` has at most 15 bytes.
rh_status rh_thread_start(const char *name, void *(*main)(void *), void *argument);

// Whether all threads but the caller are the runtime's own. In doubt it says no.
bool rh_thread_is_programs_only(void);
