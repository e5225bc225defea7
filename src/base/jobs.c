// A cache line takes 100 ns from one core to the next, so sixteen threads that claimed from one
// counter would need 3 us to start. Each has a share of its own instead, and the same one in each
// job, where its cache may still hold the data.
#include "base/jobs.h"

#include "base/clock.h"
#include "base/util.h"
#include "base/wait.h"

#include <stdalign.h>
#include <string.h>

#define SLOT_COUNT 64
#define MOST_SHARES 32
#define CALLER_SPIN (100 * RH_MICROSECOND)

// Slots are never freed, so a thread may look at one whose job is long over. A claim that succeeds
// keeps the job unfinished, and only then does the thread read the share's other fields.
typedef struct {
    alignas(RH_CACHE_LINE) atomic_int unclaimed; // Below zero after claims that came too late.
    uint32_t end;
    rh_piece_fn *run;
    void *context;
} share;

struct rh_job_slot {
    alignas(RH_CACHE_LINE) atomic_uint piece_count; // These two only guide the search.
    atomic_uint share_count;
    alignas(RH_CACHE_LINE) rh_latch unfinished;
    share shares[MOST_SHARES];
};

static rh_job_slot slots[SLOT_COUNT];
static struct {
    alignas(RH_CACHE_LINE) _Atomic uint64_t bits;
} open_slots;

static uint32_t peek(const atomic_uint *value) {
    return atomic_load_explicit(value, memory_order_relaxed);
}

// Waiting threads keep their copy of a line that is not written.
static void update(atomic_uint *value, uint32_t wanted) {
    if (peek(value) != wanted)
        atomic_store_explicit(value, wanted, memory_order_relaxed);
}

static rh_job_slot *take_slot(void) {
    uint64_t taken = atomic_load(&open_slots.bits);
    while (taken != UINT64_MAX) {
        const unsigned index = rh_lowest_bit(~taken);
        if (atomic_compare_exchange_weak(&open_slots.bits, &taken, taken | UINT64_C(1) << index))
            return &slots[index];
    }
    return NULL;
}

rh_job_slot *rh_jobs_open(rh_piece_fn *run, void *context, uint32_t count, uint32_t shares) {
    rh_job_slot *slot = take_slot();
    if (slot == NULL)
        return NULL;
    shares = (uint32_t)rh_min(rh_min(shares, count), MOST_SHARES);
    update(&slot->piece_count, count);
    update(&slot->share_count, shares);
    rh_latch_set(&slot->unfinished, count);
    // Stores land in order, so the lines are fetched together first.
    for (uint32_t i = 0; i < shares; i++)
        __asm__ volatile("prefetchw %0" : : "m"(slot->shares[i]));
    for (uint32_t i = 0, end = 0; i < shares; i++) {
        const uint32_t pieces = count / shares + (i < count % shares);
        share *own = &slot->shares[i];
        own->end = end += pieces;
        own->run = run;
        own->context = context;
        atomic_store_explicit(&own->unclaimed, (int)pieces, memory_order_release);
    }
    return slot;
}

static bool has_unclaimed(const share *own) {
    return atomic_load(&own->unclaimed) > 0;
}

static uint32_t work_on_share(share *own) {
    uint32_t done = 0;
    for (int left; has_unclaimed(own) && (left = atomic_fetch_sub(&own->unclaimed, 1)) > 0; done++)
        own->run(own->context, own->end - (uint32_t)left);
    return done;
}

static bool work_on(rh_job_slot *slot, unsigned seat, bool steals) {
    const uint32_t shares = peek(&slot->share_count);
    if (shares == 0 || (!steals && seat >= peek(&slot->piece_count)))
        return false;
    uint32_t done = 0;
    for (uint32_t i = 0; i < (steals ? shares : 1); i++)
        done += work_on_share(&slot->shares[(seat + i) % shares]);
    if (done > 0)
        rh_latch_count_down(&slot->unfinished, done);
    return done > 0;
}

void rh_jobs_close(rh_job_slot *slot) {
    work_on(slot, 0, true);
    rh_latch_wait(&slot->unfinished, CALLER_SPIN);
    atomic_fetch_and(&open_slots.bits, ~(UINT64_C(1) << (slot - slots)));
}

bool rh_jobs_any_open(void) {
    return open_slots.bits != 0;
}

bool rh_jobs_any_unclaimed(void) {
    for (uint64_t left = open_slots.bits; left != 0; left &= left - 1)
        for (size_t i = 0; i < MOST_SHARES; i++)
            if (has_unclaimed(&slots[rh_lowest_bit(left)].shares[i]))
                return true;
    return false;
}

bool rh_jobs_work(unsigned seat, bool steals) {
    for (uint64_t left = open_slots.bits; left != 0; left &= left - 1)
        if (work_on(&slots[rh_lowest_bit(left)], seat, steals))
            return true;
    return false;
}

void rh_jobs_forget(void) {
    for (uint64_t left = atomic_exchange(&open_slots.bits, 0); left != 0; left &= left - 1)
        memset(&slots[rh_lowest_bit(left)], 0, sizeof *slots);
}
