// The fake driver's start and end, the checks that every call passes, and the controls for tests.
#include "support/fake_cuda/regions.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

fake_state fake;
_Thread_local fake_device *fake_current;
_Thread_local bool fake_in_host_function;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static enum { NOT_STARTED, STARTED, FORKED, ENDED } stage;
static size_t calls_until_failure;
static bool call_has_failed;
static char first_misuse[512];

void fake_lock(void) {
    pthread_mutex_lock(&lock);
}

void fake_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void fake_wait(void) {
    pthread_cond_wait(&changed, &lock);
}

void fake_announce(void) {
    pthread_cond_broadcast(&changed);
}

void *fake_new(size_t size) {
    void *object = calloc(1, size);
    if (object == NULL)
        abort();
    return object;
}

CUresult fake_misuse(CUresult error, const char *function, const char *rule) {
    fprintf(stderr, "fake libcuda: %s needs: %s\n", function, rule);
    if (first_misuse[0] == '\0')
        snprintf(first_misuse, sizeof first_misuse, "%s needs: %s", function, rule);
    return error;
}

CUresult fake_enter(const char *call, fake_call_kind kind) {
    fake_lock();
    fake.usage.calls++;
    if (stage == ENDED)
        return FAKE_DEINITIALIZED;
    if (stage != STARTED)
        return fake_misuse(FAKE_NOT_INITIALIZED, call, "cuInit, in this process");
    if (fake_in_host_function)
        return fake_misuse(FAKE_NOT_PERMITTED, call, "a caller that is no host function");
    if ((kind & FAKE_IN_CONTEXT) && (fake_current == NULL || fake_current->retains == 0))
        return fake_misuse(FAKE_INVALID_CONTEXT, call, "a current context");
    if ((kind & FAKE_IN_CONTEXT) && fake_current->fault != CUDA_SUCCESS)
        return fake_current->fault;
    if ((kind & FAKE_MAY_FAIL) && calls_until_failure > 0) {
        call_has_failed = --calls_until_failure == 0;
        return call_has_failed ? FAKE_OUT_OF_MEMORY : CUDA_SUCCESS;
    }
    return CUDA_SUCCESS;
}

// The real driver too shuts down in an exit handler, after which it refuses every call.
static void end(void) {
    fake_lock();
    stage = ENDED;
    const bool misused = first_misuse[0] != '\0';
    fake_unlock();
    if (misused) {
        fprintf(stderr, "fake libcuda: the driver was misused; first, %s\n", first_misuse);
        _exit(EXIT_FAILURE);
    }
}

static void disown_in_child(void) {
    stage = FORKED;
    fake_unlock();
}

static size_t setting(const char *name, size_t otherwise) {
    const char *text = getenv(name);
    return text != NULL ? strtoul(text, NULL, 10) : otherwise;
}

static CUresult start(void) {
    FAKE_TRY((CUresult)setting("FAKE_CUDA_INIT_ERROR", CUDA_SUCCESS));
    fake.device_count = (int)rh_min(setting("FAKE_CUDA_DEVICES", 1), FAKE_MAX_DEVICES);
    if (fake.device_count == 0)
        return CUDA_ERROR_NO_DEVICE;
    fake.memory_bytes = setting("FAKE_CUDA_MEMORY_MIB", 8192) * RH_MIB;
    fake.corrupt_every = setting("FAKE_CUDA_CORRUPT", 0);
    fake.most_queued = setting("FAKE_CUDA_QUEUE_DEPTH", 0);
    for (int i = 0; i < fake.device_count; i++)
        fake.devices[i].ordinal = i;
    pthread_atfork(fake_lock, fake_unlock, disown_in_child);
    atexit(end);
    stage = STARTED;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    fake_lock();
    const CUresult result = flags != 0             ? FAKE_INVALID_VALUE
                            : stage == NOT_STARTED ? start()
                            : stage == STARTED     ? CUDA_SUCCESS
                                                   : FAKE_NOT_INITIALIZED;
    fake_unlock();
    return result;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    switch (error) {
    case FAKE_OUT_OF_MEMORY:
        *text = "the fake driver is out of memory";
        break;
    case FAKE_DRIVER_MISMATCH:
        *text = "the fake driver does not match its kernel module";
        break;
    default:
        *text = "the fake driver refuses";
    }
    return CUDA_SUCCESS;
}

static fake_cuda_usage usage(void) {
    fake_lock();
    const fake_cuda_usage now = fake.usage;
    fake_unlock();
    return now;
}

static bool is_pinned(const void *address) {
    fake_lock();
    const fake_region *region = fake_region_find(address, 1);
    const bool pinned = region != NULL && region->type == FAKE_REGISTERED;
    fake_unlock();
    return pinned;
}

static bool fail_call(size_t nth) {
    fake_lock();
    const bool failed = call_has_failed;
    call_has_failed = false;
    calls_until_failure = nth;
    fake_unlock();
    return failed;
}

static void refuse_pins(bool refuse) {
    fake_lock();
    fake.refuses_pins = refuse;
    fake_unlock();
}

FAKE_EXPORT const fake_cuda_controls fake_cuda = {usage, is_pinned, fail_call, refuse_pins};
