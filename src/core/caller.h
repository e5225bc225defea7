// What a thread's every launch touches. HIP's part lies here too, since this library's thread-local
// storage is static, and so takes no call to reach; and dlopen has too little of that kind to spare
// for HIP's library as well.
#pragma once

typedef struct {
    struct rh_device *device;        // The current one, or NULL before the first call.
    struct rh_launch_stack *pending; // Its configured launches, or NULL before the first.
    unsigned latest_result;          // Of its very last call.
} rh_caller;

extern _Thread_local rh_caller rh_this_caller __attribute__((tls_model("initial-exec")));
