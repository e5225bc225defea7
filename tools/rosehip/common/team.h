// Runs one function on several threads. They exist only for that call, so that none of the tool's
// threads is awake while a runtime is timed.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

#define TEAM_CAPACITY 256

typedef rh_status member_fn(void *context, uint32_t member);
typedef rh_status share_fn(void *context, size_t begin, size_t end);

// The CPUs that this process may run on.
uint32_t team_cpu_count(void);

// Every member runs `prepare`, if there is one, and then all start `work` together. `seconds`, if
// not NULL, gets the time from the first start to the last end. The first failure is returned.
rh_status team_run(uint32_t count, member_fn *prepare, member_fn *work, void *context,
                   double *seconds);

// Cuts the bytes from 0 to `size` into a share for each CPU.
rh_status team_share(size_t size, share_fn *work, void *context);

// The monotonic clock.
double seconds_now(void);
