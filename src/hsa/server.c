#include "hsa/server.h"

#include "base/clock.h"
#include "base/thread.h"
#include "base/wait.h"

#include <pthread.h>

// A program that waits for each copy submits the next well within this time.
#define IDLE_SPIN (50 * RH_MICROSECOND)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rh_link open_servers = RH_LIST_INIT(open_servers);

static void wait_for_work(rh_server *server) {
    rh_spin spin = {.nanoseconds = IDLE_SPIN};
    while (!atomic_load(&server->has_work)) {
        if (rh_spin_again(&spin))
            continue;
        const uint32_t ticket = rh_bell_listen(&server->bell);
        if (!atomic_load(&server->has_work))
            rh_bell_sleep(&server->bell, ticket, RH_FOREVER);
    }
}

static void *server_main(void *argument) {
    rh_server *server = argument;
    for (;;) {
        wait_for_work(server);
        rh_link batch;
        pthread_mutex_lock(&lock);
        rh_list_move(&server->waiting, &batch);
        atomic_store(&server->has_work, false);
        pthread_mutex_unlock(&lock);
        server->serve(server, &batch);
    }
}

static void lock_for_fork(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_after_fork(void) {
    pthread_mutex_unlock(&lock);
}

// The threads stayed with the parent, and the work that they were given is the parent's too.
static void close_in_child(void) {
    RH_LIST_EACH (link, &open_servers) {
        rh_server *server = RH_CONTAINER(link, rh_server, link);
        rh_list_remove(link);
        atomic_store(&server->open, false);
    }
    pthread_mutex_unlock(&lock);
}

// Registered before the watches' handlers, so that fork takes this lock after theirs.
__attribute__((constructor(101))) static void survive_fork(void) {
    pthread_atfork(lock_for_fork, unlock_after_fork, close_in_child);
}

static rh_status open_locked(rh_server *server, const char *name, rh_serve_fn *serve) {
    server->serve = serve;
    rh_list_init(&server->waiting);
    RH_TRY(rh_thread_start(name, server_main, server));
    rh_list_append(&open_servers, &server->link);
    atomic_store(&server->open, true);
    return RH_OK;
}

rh_status rh_server_open(rh_server *server, const char *name, rh_serve_fn *serve) {
    if (atomic_load(&server->open))
        return RH_OK;
    pthread_mutex_lock(&lock);
    const rh_status status = atomic_load(&server->open) ? RH_OK : open_locked(server, name, serve);
    pthread_mutex_unlock(&lock);
    return status;
}

void rh_server_post(rh_server *server, rh_link *work) {
    pthread_mutex_lock(&lock);
    rh_list_append(&server->waiting, work);
    atomic_store(&server->has_work, true);
    pthread_mutex_unlock(&lock);
    rh_bell_ring(&server->bell);
}
