#include "base/workers.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/thread.h"
#include "base/util.h"
#include "base/wait.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdalign.h>
#include <string.h>

#define SLOT_COUNT 64
// Longer than the link takes to move one staged segment, so workers stay awake through a copy.
#define IDLE_ROUNDS 20
#define ROUND (10 * RH_MICROSECOND)
// A worker that loses its CPU while it holds a piece delays the job by a time slice, which is
// longer than a brief job takes alone. Each one that meets a crowd means one fewer for those, for a
// while.
#define CROWDED_YIELD (500 * RH_MICROSECOND)
#define CROWD_MEMORY (100 * RH_MILLISECOND)
// Counting the idle CPUs takes 5 us.
#define ROOM_MEMORY RH_MILLISECOND
#define CALLER_SPIN (100 * RH_MICROSECOND)
// Waking a thread costs the waker 3 us. So the caller wakes one, and each of those wakes several.
#define WAKE_FAN_OUT 4

// Slots are never freed, so a worker may look at one whose job is long over. A claim that succeeds
// keeps the job unfinished, and only then does the worker read the other fields.
struct rh_job_slot {
    alignas(RH_CACHE_LINE) atomic_int unclaimed; // Below zero after claims that came too late.
    uint32_t count;
    rh_piece_fn *run;
    void *context;
    alignas(RH_CACHE_LINE) rh_latch unfinished;
};

static struct {
    struct rh_job_slot slots[SLOT_COUNT];
    alignas(RH_CACHE_LINE) _Atomic uint64_t offered; // A bit for each slot with unclaimed pieces.
    alignas(RH_CACHE_LINE) _Atomic uint64_t taken;   // A bit for each slot in use.
    alignas(RH_CACHE_LINE) atomic_uint awake;        // Workers that run, or are owed a wake-up.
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
    memset(&pool, 0, sizeof pool);
    sem_init(&pool.wake_ups, 0, 0);
}

static void set_up(void) {
    width = rh_host_cpu_count();
    reset_pool();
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

static uint64_t bit_of(const struct rh_job_slot *slot) {
    return UINT64_C(1) << (slot - pool.slots);
}

static void work_on(struct rh_job_slot *slot) {
    uint32_t done = 0;
    while (atomic_load_explicit(&slot->unclaimed, memory_order_relaxed) > 0) {
        const int left = atomic_fetch_sub(&slot->unclaimed, 1);
        if (left <= 0)
            break;
        if (left == 1)
            atomic_fetch_and(&pool.offered, ~bit_of(slot));
        slot->run(slot->context, slot->count - (uint32_t)left);
        done++;
    }
    if (done > 0)
        rh_latch_count_down(&slot->unfinished, done);
}

static void *worker_main(void *unused);

static void pay_wake_ups(unsigned most) {
    for (; most > 0 && take_one(&pool.owed); most--) {
        if (take_one(&pool.asleep))
            sem_post(&pool.wake_ups);
        else if (rh_thread_start("rosehip-worker", worker_main, NULL) != RH_OK)
            atomic_fetch_sub(&pool.awake, 1 + atomic_exchange(&pool.owed, 0));
    }
}

static void recruit(unsigned wanted) {
    unsigned awake = atomic_load(&pool.awake);
    while (awake < wanted) {
        if (atomic_compare_exchange_weak(&pool.awake, &awake, wanted)) {
            atomic_fetch_add(&pool.owed, wanted - awake);
            pay_wake_ups(1);
            return;
        }
    }
}

// If others want this CPU, they should have it now and not in the middle of a piece.
static bool yield_finds_crowd(void) {
    const bool during_job = pool.taken != 0;
    const uint64_t start = rh_now();
    sched_yield();
    const uint64_t now = rh_now();
    if (now - start < CROWDED_YIELD)
        return false;
    if (!during_job || pool.taken == 0) // The program's own threads, at work between two jobs.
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
    }
    return 1 + (uint32_t)rh_min(pool.room, workers - rh_min(pool.crowded, workers));
}

static void work_until_idle(void) {
    for (unsigned idle_rounds = 0; idle_rounds < IDLE_ROUNDS;) {
        rh_spin spin = {.nanoseconds = ROUND};
        uint64_t offered;
        while ((offered = atomic_load_explicit(&pool.offered, memory_order_relaxed)) == 0 &&
               rh_spin_again(&spin)) {
        }
        if (offered != 0)
            work_on(&pool.slots[rh_lowest_bit(offered)]);
        idle_rounds = offered != 0 ? 0 : idle_rounds + 1;
        if (yield_finds_crowd())
            return;
    }
}

static void *worker_main(void *unused) {
    for (;;) {
        pay_wake_ups(WAKE_FAN_OUT);
        work_until_idle();
        atomic_fetch_add(&pool.asleep, 1);
        const unsigned awake = atomic_fetch_sub(&pool.awake, 1);
        if (pool.long_jobs > 0 && pool.offered != 0) // That job counted on this worker.
            recruit(awake);
        while (sem_wait(&pool.wake_ups) != 0) {
        }
    }
    return unused;
}

static struct rh_job_slot *take_slot(void) {
    uint64_t taken = atomic_load(&pool.taken);
    while (taken != UINT64_MAX) {
        const unsigned index = rh_lowest_bit(~taken);
        if (atomic_compare_exchange_weak(&pool.taken, &taken, taken | UINT64_C(1) << index))
            return &pool.slots[index];
    }
    return NULL;
}

static rh_job start(rh_piece_fn *run, void *context, uint32_t count, bool brief) {
    struct rh_job_slot *slot = count > 1 && rh_workers_width() > 1 ? take_slot() : NULL;
    if (slot == NULL) {
        for (uint32_t piece = 0; piece < count; piece++)
            run(context, piece);
        return (rh_job){NULL};
    }
    slot->count = count;
    slot->run = run;
    slot->context = context;
    rh_latch_set(&slot->unfinished, count);
    atomic_fetch_or(&pool.offered, bit_of(slot)); // First, since the last claim clears it.
    atomic_store_explicit(&slot->unclaimed, (int)count, memory_order_release);
    recruit((unsigned)rh_min(count - 1, (brief ? rh_workers_at_hand() : width) - 1));
    return (rh_job){slot};
}

rh_job rh_job_start(rh_piece_fn *run, void *context, uint32_t count) {
    return start(run, context, count, true);
}

void rh_job_finish(rh_job *job) {
    if (job->slot == NULL)
        return;
    work_on(job->slot);
    rh_latch_wait(&job->slot->unfinished, CALLER_SPIN);
    atomic_fetch_and(&pool.taken, ~bit_of(job->slot));
    job->slot = NULL;
}

void rh_parallel_for(rh_piece_fn *run, void *context, uint32_t count) {
    (void)rh_workers_width();
    pool.long_jobs++;
    rh_job job = start(run, context, count, false);
    rh_job_finish(&job);
    pool.long_jobs--;
}
