#include "base/workers.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/jobs.h"
#include "base/thread.h"
#include "base/util.h"

#include <immintrin.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

// Longer than the link takes to move one staged segment, so workers stay awake through a copy.
#define IDLE_ROUNDS 10
#define ROUND (20 * RH_MICROSECOND)
// A microsecond or so, in which a share's own thread has come if it is awake.
#define PATIENT_TURNS 32
// A worker that loses its CPU while it holds a piece delays the job by a time slice, which is
// longer than a brief job takes alone. Each one that meets a crowd means one fewer for those, for a
// while.
#define CROWDED_YIELD (500 * RH_MICROSECOND)
#define CROWD_MEMORY (100 * RH_MILLISECOND)
// Counting the idle CPUs takes 5 to 20 us. Once a count has found enough, crowds tell of a change.
#define ROOM_MEMORY RH_MILLISECOND
#define AMPLE_ROOM_MEMORY (50 * RH_MILLISECOND)
#define STARTS_A_WORKER 3
// Workers past this many share it.
#define LAST_SEAT 63

static struct {
    alignas(RH_CACHE_LINE) _Atomic uint64_t seats; // Bit n - 1 is set while a worker has seat n.
    alignas(RH_CACHE_LINE) atomic_uint awake;      // Workers that run, or are owed a wake-up.
    atomic_uint owed;
    atomic_uint long_jobs;
    atomic_uint crowded;
    atomic_uint room; // How many workers would each have a CPU.
    _Atomic uint64_t crowded_until, room_until;
    atomic_uint asleep;
    sem_t wake_ups;
} pool;

static uint32_t width;

static void reset_pool(void) {
    rh_jobs_forget();
    memset(&pool, 0, sizeof pool);
    sem_init(&pool.wake_ups, 0, 0);
}

static void set_up(void) {
    width = rh_host_cpu_count();
    sem_init(&pool.wake_ups, 0, 0); // The rest is zero, and other threads may be reading it.
    pthread_atfork(NULL, NULL, reset_pool);
}

uint32_t rh_workers_width(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return width;
}

static bool take_one(atomic_uint *counter) {
    unsigned value = atomic_load(counter);
    while (value > 0)
        if (atomic_compare_exchange_weak(counter, &value, value - 1))
            return true;
    return false;
}

static void *worker_main(void *unused);

// Waking a thread costs the waker 3 us, so each one that is woken helps with the rest. Starting one
// costs ten times that, and a job's caller starts only the first.
static void pay_wake_ups(unsigned most, unsigned most_starts) {
    for (; most > 0 && most_starts > 0 && take_one(&pool.owed); most--) {
        if (take_one(&pool.asleep))
            sem_post(&pool.wake_ups);
        else if (rh_thread_start("rosehip-worker", worker_main, NULL) == RH_OK)
            most_starts--;
        else
            atomic_fetch_sub(&pool.awake, 1 + atomic_exchange(&pool.owed, 0));
    }
}

// The caller wakes at most `own` of them itself.
static void recruit(unsigned wanted, unsigned own) {
    unsigned awake = atomic_load(&pool.awake);
    while (awake < wanted) {
        if (atomic_compare_exchange_weak(&pool.awake, &awake, wanted)) {
            atomic_fetch_add(&pool.owed, wanted - awake);
            pay_wake_ups(own, 1);
            return;
        }
    }
}

// If others want this CPU, they should have it now and not in the middle of a piece.
static bool yield_finds_crowd(void) {
    const bool during_job = rh_jobs_any_open();
    const uint64_t start = rh_now();
    sched_yield();
    const uint64_t now = rh_now();
    if (now - start < CROWDED_YIELD)
        return false;
    if (!during_job || !rh_jobs_any_open()) // The program's own threads, at work between two jobs.
        return true;
    if (pool.crowded == 0)
        pool.crowded_until = now + CROWD_MEMORY;
    pool.crowded++;
    return true;
}

uint32_t rh_workers_at_hand(void) {
    const uint32_t workers = rh_workers_width() - 1;
    if (pool.awake >= workers && pool.crowded == 0)
        return width;
    const uint64_t now = rh_now();
    if (pool.crowded > 0 && now > pool.crowded_until)
        pool.crowded = 0;
    if (now > pool.room_until) {
        pool.room_until = now + ROOM_MEMORY;
        pool.room = (unsigned)rh_min(pool.awake + rh_host_idle_cpus(), workers);
        if (pool.room == workers)
            pool.room_until = now + AMPLE_ROOM_MEMORY;
    }
    return 1 + (uint32_t)rh_min(pool.room, workers - rh_min(pool.crowded, workers));
}

static void leave_seat(unsigned seat) {
    if (seat < LAST_SEAT)
        atomic_fetch_and(&pool.seats, ~(UINT64_C(1) << (seat - 1)));
}

// A job of few pieces has shares for the lowest seats alone, so those are kept filled.
static unsigned move_to_lowest_seat(unsigned seat) {
    uint64_t taken = atomic_load(&pool.seats);
    for (unsigned bit; (bit = rh_lowest_bit(~taken)) + 1 < seat;) {
        if (atomic_compare_exchange_weak(&pool.seats, &taken, taken | UINT64_C(1) << bit)) {
            leave_seat(seat);
            return bit + 1;
        }
    }
    return seat;
}

// Returns whether there was any work.
static bool work_for_a_round(unsigned seat) {
    const uint64_t end = rh_now() + ROUND;
    bool worked = false;
    for (unsigned turn = 1, waited = 0;; turn++) {
        const bool any_open = rh_jobs_any_open();
        const bool steals = waited == PATIENT_TURNS;
        const bool found = any_open && rh_jobs_work(seat, steals);
        waited = any_open && !found && !steals ? waited + 1 : 0;
        worked |= found;
        if ((found || turn % PATIENT_TURNS == 0) && rh_now() >= end)
            return worked;
        _mm_pause();
    }
}

static void work_until_idle(void) {
    unsigned seat = LAST_SEAT;
    for (unsigned idle_rounds = 0; idle_rounds < IDLE_ROUNDS;) {
        seat = move_to_lowest_seat(seat);
        idle_rounds = work_for_a_round(seat) ? 0 : idle_rounds + 1;
        if (yield_finds_crowd())
            break;
    }
    leave_seat(seat);
}

static void *worker_main(void *unused) {
    for (;;) {
        pay_wake_ups(UINT_MAX, STARTS_A_WORKER);
        work_until_idle();
        atomic_fetch_add(&pool.asleep, 1);
        const unsigned awake = atomic_fetch_sub(&pool.awake, 1);
        if (pool.long_jobs > 0 && rh_jobs_any_unclaimed()) // That job counted on this worker.
            recruit(awake, UINT_MAX);
        while (sem_wait(&pool.wake_ups) != 0) {
        }
    }
    return unused;
}

bool rh_workers_awake(void) {
    return 2 * pool.awake >= rh_workers_width();
}

void rh_workers_rouse(uint32_t threads) {
    recruit(threads - 1, UINT_MAX);
}

bool rh_workers_gather(void) {
    recruit(rh_workers_at_hand() - 1, 1);
    return pool.seats != 0;
}

rh_job rh_job_start(rh_piece_fn *run, void *context, uint32_t count, rh_job_kind kind) {
    const bool lasts = kind != RH_JOB_BRIEF;
    const uint32_t threads =
        (uint32_t)rh_min(count, lasts ? rh_workers_width() : rh_workers_at_hand());
    rh_job_slot *slot =
        threads > 1 ? rh_jobs_open(run, context, count, kind == RH_JOB_ORDERED ? 1 : threads)
                    : NULL;
    if (slot == NULL) {
        for (uint32_t piece = 0; piece < count; piece++)
            run(context, piece);
        return (rh_job){0};
    }
    if (lasts) // Between the offer and the count of workers, which one going to sleep reverses.
        pool.long_jobs++;
    rh_workers_rouse(threads);
    return (rh_job){slot, lasts};
}

void rh_job_finish(rh_job *job) {
    if (job->slot == NULL)
        return;
    rh_jobs_close(job->slot);
    if (job->lasts)
        pool.long_jobs--;
    *job = (rh_job){0};
}

void rh_parallel_for(rh_piece_fn *run, void *context, uint32_t count) {
    rh_job job = rh_job_start(run, context, count, RH_JOB_ORDERED);
    rh_job_finish(&job);
}
