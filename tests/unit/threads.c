// The workers, tasks and timers that the runtime's threads serve.
#include "base/clock.h"
#include "base/jobs.h"
#include "base/lock.h"
#include "base/thread.h"
#include "base/timer.h"
#include "base/wait.h"
#include "base/workers.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/test.h"

#define MOST_PIECES 50

static void count_piece(void *counts, uint32_t piece) {
    ((unsigned *)counts)[piece]++;
}

static void run_jobs(size_t thread) {
    for (uint32_t round = 0; round < 300; round++) {
        unsigned counts[MOST_PIECES] = {0};
        const uint32_t pieces = (round + (uint32_t)thread) % MOST_PIECES;
        rh_job job = rh_job_start(count_piece, counts, pieces, (rh_job_kind)(round % 3));
        rh_job_finish(&job);
        for (uint32_t i = 0; i < MOST_PIECES; i++)
            RH_REQUIRE(counts[i] == (i < pieces), "piece %u of %u ran %u times", i, pieces,
                       counts[i]);
    }
}

RH_TEST(every_piece_of_a_job_runs_once_however_many_threads_offer_jobs) {
    test_run_threads(run_jobs, 80);
}

// Each piece waits for the one before it, as the blocks of a chained scan do.
static void follow_previous(void *turn, uint32_t piece) {
    rh_spin spin = {.nanoseconds = RH_MICROSECOND};
    while (*(atomic_uint *)turn != piece)
        rh_spin_or_nap(&spin);
    ++*(atomic_uint *)turn;
}

RH_TEST(a_piece_of_an_ordered_job_may_wait_for_earlier_ones) {
    atomic_uint turn = 0;
    rh_parallel_for(follow_previous, &turn, 500);
    RH_EXPECT(turn == 500, "%u pieces ran", turn);
}

// Slots are reused without being cleared, and a job may have fewer shares than the one before.
RH_TEST(any_seats_find_every_piece_of_any_number_of_shares) {
    for (uint32_t shares = MOST_PIECES; shares > 0; shares--) {
        unsigned counts[MOST_PIECES] = {0};
        const uint32_t pieces = MOST_PIECES - shares % 7;
        rh_job_slot *slot = rh_jobs_open(count_piece, counts, pieces, shares);
        rh_jobs_work(shares * 5 % 64, false);
        rh_jobs_work(shares * 3 % 64, shares % 2 == 0);
        rh_jobs_close(slot);
        for (uint32_t i = 0; i < MOST_PIECES; i++)
            RH_REQUIRE(counts[i] == (i < pieces), "%u shares: piece %u ran %u times", shares, i,
                       counts[i]);
    }
    RH_EXPECT(!rh_jobs_any_open() && !rh_jobs_any_unclaimed(), "a job is left");
}

static void run_nested(void *unused, uint32_t piece) {
    (void)unused;
    run_jobs(piece);
}

RH_TEST(a_piece_may_start_a_job_of_its_own) {
    rh_parallel_for(run_nested, NULL, 4);
}

static void meet_another_thread(void *arrivals, uint32_t piece) {
    (void)piece;
    ++*(atomic_uint *)arrivals;
    RH_AWAIT(*(atomic_uint *)arrivals == 2, "no worker came");
}

// The caller finishes any other job alone, and would not miss the workers.
static void run_jobs_with_a_worker(void *unused) {
    atomic_uint arrivals = 0;
    run_nested(unused, 0);
    if (rh_workers_width() > 1)
        rh_parallel_for(meet_another_thread, &arrivals, 2);
}

RH_TEST(workers_survive_a_fork) {
    if (TEST_SANITIZED)
        test_skip("sanitizers cannot start threads after a fork");
    run_jobs_with_a_worker(NULL);
    RH_EXPECT(test_fork(run_jobs_with_a_worker, NULL) == 0, "the child failed");
}

static void *end_at_once(void *ended) {
    rh_latch_count_down(ended, 1);
    return NULL;
}

RH_TEST_ALONE(threads_that_are_ending_are_not_taken_for_the_programs) {
    if (TEST_SANITIZED)
        test_skip("sanitizers have threads of their own");
    static rh_latch ended;
    for (int round = 0; round < 200; round++) {
        rh_latch_set(&ended, 8);
        for (int i = 0; i < 8; i++)
            RH_REQUIRE(rh_thread_start("test", end_at_once, &ended) == RH_OK, "no thread");
        rh_latch_wait(&ended, 0);
        RH_REQUIRE(rh_thread_is_programs_only(), "one was in round %d", round);
    }
}

static rh_latch all_started, all_done;

static void meet_the_others(rh_task *task) {
    (void)task;
    rh_latch_count_down(&all_started, 1);
    rh_latch_wait(&all_started, 0);
    rh_latch_count_down(&all_done, 1);
}

RH_TEST(no_task_waits_for_another_to_end) {
    static rh_task tasks[40];
    for (int round = 0; round < 5; round++) {
        rh_latch_set(&all_started, RH_COUNT(tasks));
        rh_latch_set(&all_done, RH_COUNT(tasks));
        for (size_t i = 0; i < RH_COUNT(tasks); i++) {
            tasks[i].run = meet_the_others;
            RH_REQUIRE(rh_task_post(&tasks[i]) == RH_OK, "%s", rh_failure_text());
        }
        RH_AWAIT(rh_latch_open(&all_done), "some task never started");
    }
}

static rh_lock counter_lock;
static unsigned counter;

// Now and then it holds the lock until the others have gone to sleep.
static void count_under_lock(size_t thread) {
    for (size_t i = 0; i < 20000; i++) {
        if (i % 2 == 0 || !rh_lock_try(&counter_lock))
            rh_lock_take(&counter_lock);
        const unsigned before = counter;
        if (i % 5000 == thread)
            test_sleep_ms(1);
        counter = before + 1;
        rh_lock_release(&counter_lock);
    }
}

RH_TEST(a_lock_has_one_holder_at_a_time) {
    test_run_threads(count_under_lock, 8);
    RH_EXPECT(counter == 8 * 20000, "the count is %u", counter);
}

static _Atomic uint64_t fired_at;

static void note_time(rh_timer *timer) {
    (void)timer;
    fired_at = rh_now();
}

RH_TEST_ALONE(a_timer_fires_after_its_delay_until_timers_stop) {
    static rh_timer distant = {.run = note_time, .delay = 1000 * RH_SECOND};
    static rh_timer soon = {.run = note_time, .delay = 5 * RH_MILLISECOND};
    const uint64_t start = rh_now();
    RH_REQUIRE(rh_timer_arm(&distant) && rh_timer_arm(&soon), "no timer");
    RH_AWAIT(fired_at != 0, "it never fired");
    RH_EXPECT(fired_at >= start + soon.delay, "it fired early");
    rh_timers_stop();
    RH_EXPECT(!rh_timer_arm(&soon), "a timer was promised after the stop");
}
