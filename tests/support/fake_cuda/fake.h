// What the parts of the fake driver share. One lock guards all its state.
#pragma once

#include "backend/cuda/driver.h"
#include "base/box.h"
#include "base/list.h"
#include "support/fake_cuda/control.h"

#define FAKE_EXPORT __attribute__((visibility("default")))
#define FAKE_DECLARE(name, ...) FAKE_EXPORT CUresult name(__VA_ARGS__);
RH_CUDA_SYMBOLS(FAKE_DECLARE)

#define FAKE_MAX_DEVICES 8
#define FAKE_MULTIPROCESSORS 4
#define FAKE_THREADS_A_MULTIPROCESSOR 2048
#define FAKE_BLOCKS_A_MULTIPROCESSOR 32
#define FAKE_SHARED_BYTES (48 * 1024)
#define FAKE_OPTIONAL_SHARED_BYTES (227 * 1024)
#define FAKE_GRANULE (2 * RH_MIB)

typedef enum {
    FAKE_INVALID_VALUE = 1,
    FAKE_OUT_OF_MEMORY = 2,
    FAKE_NOT_INITIALIZED = 3,
    FAKE_DEINITIALIZED = 4,
    FAKE_INVALID_DEVICE = 101,
    FAKE_INVALID_CONTEXT = 201,
    FAKE_INVALID_PTX = 218,
    FAKE_INVALID_HANDLE = 400,
    FAKE_NOT_FOUND = 500,
    FAKE_ILLEGAL_ADDRESS = 700,
    FAKE_ASSERT = 710,
    FAKE_ALREADY_REGISTERED = 712,
    FAKE_NOT_REGISTERED = 713,
    FAKE_LAUNCH_FAILED = 719,
    FAKE_COOPERATIVE_TOO_LARGE = 720,
    FAKE_NOT_PERMITTED = 800,
    FAKE_NOT_SUPPORTED = 801,
    FAKE_DRIVER_MISMATCH = 803,
} fake_error;

// A GPU and its primary context.
typedef struct CUctx_st {
    CUdevice ordinal;
    unsigned retains;
    size_t used_bytes;
    unsigned peers;           // A bit for each GPU whose memory its kernels may reach.
    unsigned filling_kernels; // While one runs, no other kernel can start.
    CUresult fault;
} fake_device;

typedef struct {
    int device_count;
    size_t memory_bytes;
    size_t corrupt_every;
    size_t most_queued;
    bool refuses_pins;
    fake_device devices[FAKE_MAX_DEVICES];
    fake_cuda_usage usage;
} fake_state;

extern fake_state fake;
extern _Thread_local fake_device *fake_current;
extern _Thread_local bool fake_in_host_function;

// entry.c

typedef enum {
    FAKE_PLAIN = 0,
    FAKE_IN_CONTEXT = 1 << 0,
    FAKE_MAY_FAIL = 1 << 1, // Counted for the control `fail_call`.
    FAKE_TAKES = FAKE_IN_CONTEXT | FAKE_MAY_FAIL,
} fake_call_kind;

void fake_lock(void);
void fake_unlock(void);
CUresult fake_enter(const char *call, fake_call_kind kind);
static inline void fake_leave(const CUresult *entered) {
    (void)entered;
    fake_unlock();
}

// Opens an entry point, which then holds the lock until it returns.
#define FAKE_ENTER(kind)                                                                      \
    __attribute__((cleanup(fake_leave))) const CUresult entered = fake_enter(__func__, kind); \
    if (entered != CUDA_SUCCESS)                                                              \
    return entered

CUresult fake_misuse(CUresult error, const char *function, const char *rule);
// For a rule that the runtime must never break, whatever its caller does.
#define FAKE_RULE(rule, error) \
    if (!(rule))               \
    return fake_misuse(error, __func__, #rule)
#define FAKE_TRY(call)                 \
    do {                               \
        const CUresult tried = (call); \
        if (tried != CUDA_SUCCESS)     \
            return tried;              \
    } while (0)

// Lets go of the lock until another thread has called fake_announce.
void fake_wait(void);
void fake_announce(void);
// Zeroed. The fake has no plan for running out of host memory itself.
void *fake_new(size_t size) __attribute__((returns_nonnull));

// streams.c

typedef struct fake_work {
    // Runs in stream order and with the lock, which it may let go of. It is called after a fault
    // too, if `always` is set. An error is the device's for good.
    CUresult (*run)(struct fake_work *work, fake_device *device);
    bool always;
    uint64_t serial;
    rh_link link;
} fake_work;

// Queues a copy of a struct of `size` bytes that starts with a fake_work.
CUresult fake_enqueue(CUstream stream, const fake_work *work, size_t size);
// NULL for a handle that is not a live stream's.
fake_device *fake_stream_device(CUstream stream);
// Wait for the work that is queued now: in one stream, and on one GPU or, for NULL, on all.
void fake_wait_for_stream(CUstream stream);
void fake_wait_for_device(const fake_device *device);

// Bracket work that needs multiprocessors, and let go of the lock in between.
void fake_compute_begin(fake_device *device, bool fills);
void fake_compute_end(fake_device *device, bool fills);
