#include "check/state.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

rh_check_log *rh_checker_log;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holding;

void rh_check_lock(void) {
    pthread_mutex_lock(&lock);
    holding = true;
}

void rh_check_unlock(void) {
    holding = false;
    pthread_mutex_unlock(&lock);
}

bool rh_check_holds_lock(void) {
    return holding;
}

void rh_check_run_out(void) {
    rh_checker_log->out_of_memory = true;
    _exit(EXIT_FAILURE);
}

void *rh_check_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (memory == NULL)
        rh_check_run_out();
    return memory;
}

void rh_check_free(void *memory) {
    free(memory);
}
