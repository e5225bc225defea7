// Runs tasks that may block for as long as they like: no task ever waits for another to end.
// Threads start as they are needed, and end after a few idle seconds.
#pragma once

#include "base/list.h"
#include "base/status.h"

typedef struct rh_task {
    void (*run)(struct rh_task *task); // May free the task, or post it again.
    rh_link link;
} rh_task;

// Fails, and keeps nothing, when the task would need a thread that cannot be started.
rh_status rh_task_post(rh_task *task);
