// Watches each access of a sanitized kernel on a CPU device. None of this needs the lock.
#pragma once

#include "check/order.h"
#include "kernel/watcher.h"

// It completes the op once the kernel has run, and frees itself then.
rh_watcher *rh_kernel_watcher_create(rh_op *op);

// Both speak of the calling thread.
bool rh_kernel_is_running(void);
// Whether it has touched what is not the runtime's memory, which explains a crash.
bool rh_kernel_has_strayed(void);
