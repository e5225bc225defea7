// Long series of small launches and host functions: each runs once and in order, whatever else the
// program does between them.
#include "support/hip_test.h"

#include <stdatomic.h>
#include <sys/resource.h>

// A word that kernels fold their values into, and what it must hold when they are done.
typedef struct {
    uint32_t *word;
    uint32_t wanted;
    uint64_t random;
} chain;

static chain start_chain(uint64_t salt) {
    const chain made = {(void *)test_buffer_create(TEST_PINNED, 4).bytes, 0, test_seed() + salt};
    *made.word = 0;
    return made;
}

static void end_chain(const chain *own) {
    RH_EXPECT(*own->word == own->wanted, "got %#x, and not %#x", *own->word, own->wanted);
    HIP_OK(hipHostFree(own->word));
}

static void add_link(chain *own, unsigned blocks, unsigned threads, hipStream_t stream) {
    const uint32_t value = (uint32_t)test_random(&own->random);
    HIP_OK(test_launch_chain(own->word, value, blocks, threads, stream));
    own->wanted = TEST_CHAIN(own->wanted, value + blocks * threads);
}

// Most are like the one before, and some have nearly the most bytes of arguments.
static void add_links(chain *own, size_t count, hipStream_t stream) {
    for (unsigned blocks = 1, threads = 1; count > 0; count--) {
        const uint8_t choice = (uint8_t)test_random_below(&own->random, 32);
        if (choice < 3)
            blocks = 1 + (unsigned)test_random_below(&own->random, 4);
        else if (choice < 6)
            threads = 1 + (unsigned)test_random_below(&own->random, 64);
        if (choice != 6) {
            add_link(own, blocks, threads, stream);
            continue;
        }
        HIP_OK(test_launch_chain_list(own->word, choice, stream));
        own->wanted = TEST_CHAIN(own->wanted, choice);
        for (uint32_t i = 0; i < TEST_LIST_WORDS; i++)
            own->wanted = TEST_CHAIN(own->wanted, choice + i);
    }
}

// Within this time a CPU stream's thread gathers work, listens for more, and leaves.
static void dawdle(chain *own) {
    const double end = test_seconds() + (double)test_random_below(&own->random, 200) * 1e-7;
    while (test_seconds() < end) {
    }
}

RH_TEST(a_series_of_launches_runs_to_its_end_with_no_further_call) {
    chain own = start_chain(0);
    uint32_t *rounds = (void *)test_buffer_create(TEST_PINNED, 4).bytes;
    *rounds = 0;
    for (uint32_t round = 1; round <= 30; round++) {
        for (int burst = 0; burst < 20; burst++) {
            add_links(&own, test_random_size(&own.random, 40), NULL);
            dawdle(&own);
        }
        HIP_OK(hipStreamWriteValue32(NULL, rounds, round, 0));
        RH_AWAIT(__atomic_load_n(rounds, __ATOMIC_ACQUIRE) == round, "round %u stopped", round);
    }
    HIP_OK(hipHostFree(rounds));
    end_chain(&own);
}

static hipStream_t shared_stream;

static void launch_beside_others(size_t thread) {
    chain own = start_chain(thread);
    for (int round = 0; round < 20; round++) {
        add_links(&own, 50, shared_stream);
        HIP_OK(hipStreamSynchronize(shared_stream));
        RH_REQUIRE(*own.word == own.wanted, "round %d went wrong", round);
    }
    end_chain(&own);
}

RH_TEST(several_threads_launch_into_one_stream) {
    shared_stream = NULL;
    test_run_threads(launch_beside_others, 4);
    shared_stream = test_stream_create(hipStreamNonBlocking);
    test_run_threads(launch_beside_others, 4);
    HIP_OK(hipStreamDestroy(shared_stream));
}

RH_TEST(a_stream_may_be_destroyed_at_any_moment_after_its_launches) {
    chain own = start_chain(0);
    const dim3 one = {1, 1, 1};
    for (int round = 0; round < 200; round++) {
        hipStream_t stream = test_stream_create(hipStreamNonBlocking);
        add_links(&own, test_random_size(&own.random, 20), stream);
        if (round % 2 == 0)
            HIP_OK(hipStreamSynchronize(stream));
        dawdle(&own);
        HIP_OK(hipStreamDestroy(stream));
        HIP_EXPECT(test_launch_nothing(one, one, 0, stream), hipErrorContextIsDestroyed);
    }
    (void)hipGetLastError();
    end_chain(&own);
}

RH_TEST(each_launch_goes_to_the_device_that_is_current) {
    test_need_two_devices();
    chain held = start_chain(0), free_running = start_chain(1);
    test_gate *gate = test_stall(NULL);
    for (int round = 0; round < 50; round++) {
        HIP_OK(hipSetDevice(0));
        add_link(&held, 1, 1, NULL);
        HIP_OK(hipSetDevice(1));
        add_link(&free_running, 1, 1, NULL);
    }
    HIP_OK(hipStreamSynchronize(NULL));
    RH_EXPECT(*held.word == 0, "a launch passed the gate");
    HIP_OK(hipSetDevice(0));
    test_release(gate);
    HIP_OK(hipStreamSynchronize(NULL));
    end_chain(&free_running);
    end_chain(&held);
}

RH_TEST_ALONE(launches_go_on_after_a_reset_but_not_in_the_streams_that_it_ended) {
    const dim3 one = {1, 1, 1};
    chain own = start_chain(0);
    for (int round = 0; round < 10; round++) {
        hipStream_t stream = test_stream_create(hipStreamDefault);
        add_links(&own, 30, NULL);
        add_links(&own, 30, stream);
        HIP_OK(hipDeviceReset());
        HIP_EXPECT(test_launch_nothing(one, one, 0, stream), hipErrorContextIsDestroyed);
    }
    end_chain(&own);
}

static void go_on_in_child(void *own) {
    add_links(own, 200, NULL);
    HIP_OK(hipDeviceSynchronize());
    end_chain(own);
}

RH_TEST_ALONE(a_child_forked_right_after_a_series_carries_it_on) {
    if (test_running_on() != TEST_ON_CPU || TEST_SANITIZED)
        test_skip("it needs a CPU device, and a sanitizer's own threads would cost the child that");
    chain own = start_chain(0);
    for (int round = 0; round < 20; round++) {
        add_links(&own, 200, NULL);
        HIP_OK(hipDeviceSynchronize());
        RH_REQUIRE(test_fork(go_on_in_child, &own) == 0, "the child failed in round %d", round);
    }
    end_chain(&own);
}

#define FLOODING_THREADS 3
// Together, more than a CPU device's stream holds.
#define FLOOD_LAUNCHES 400000

static atomic_size_t flooded;
static chain floods[FLOODING_THREADS];
static test_gate *flood_gate;

static void flood_or_release(size_t thread) {
    if (thread < FLOODING_THREADS) {
        for (int i = 0; i < FLOOD_LAUNCHES; i++, flooded++)
            add_link(&floods[thread], 1, 1, NULL);
        return;
    }
    for (size_t seen = 0; seen == 0 || seen != flooded; test_sleep_ms(100))
        seen = flooded;
    RH_EXPECT(flooded < FLOODING_THREADS * FLOOD_LAUNCHES, "the stream takes work without end");
    test_release(flood_gate);
}

RH_TEST_HEAVY(threads_that_wait_at_a_full_stream_lose_no_launch) {
    if (test_running_on() != TEST_ON_CPU)
        test_skip("it fills a CPU device's queue");
    for (size_t i = 0; i < FLOODING_THREADS; i++)
        floods[i] = start_chain(i);
    flood_gate = test_stall(NULL);
    RH_AWAIT(__atomic_load_n(&flood_gate->reached, __ATOMIC_ACQUIRE), "the kernel never started");
    test_run_threads(flood_or_release, FLOODING_THREADS + 1);
    HIP_OK(hipDeviceSynchronize());
    for (size_t i = 0; i < FLOODING_THREADS; i++)
        end_chain(&floods[i]);
}

RH_TEST(the_null_stream_and_blocking_streams_take_turns_for_as_long_as_nobody_waits) {
    chain own = start_chain(0);
    hipStream_t streams[3];
    for (size_t i = 0; i < RH_COUNT(streams); i++)
        streams[i] = test_stream_create(hipStreamDefault);
    for (int turn = 0; turn < 300; turn++) {
        add_link(&own, 1, 1, NULL);
        add_link(&own, 1, 1, streams[turn < 200 ? (size_t)turn % RH_COUNT(streams) : 0]);
    }
    for (size_t i = 0; i < RH_COUNT(streams); i++)
        HIP_OK(hipStreamDestroy(streams[i]));
    end_chain(&own);
}

static void fold_in_one(void *word) {
    *(uint32_t *)word = TEST_CHAIN(*(uint32_t *)word, 1);
}

// On a GPU, those that come soon and those that come after a long wait are started differently.
static void call_between_launches(size_t thread) {
    chain own = start_chain(thread);
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    for (int round = 0; round < 100; round++) {
        if (thread == 0 && round % 40 == 20)
            test_stall_briefly(stream);
        add_link(&own, 1, 1, stream);
        HIP_OK(hipLaunchHostFunc(stream, fold_in_one, own.word));
        own.wanted = TEST_CHAIN(own.wanted, 1);
        if (round % 7 == 0)
            HIP_OK(hipStreamSynchronize(stream));
    }
    HIP_OK(hipStreamDestroy(stream));
    end_chain(&own);
}

RH_TEST(host_functions_keep_their_places_among_launches_however_soon_they_come) {
    test_run_threads(call_between_launches, 1);
    test_run_threads(call_between_launches, 4);
}

static void do_nothing(void *unused) {
    (void)unused;
}

// After these, a GPU's stream expects its next host function soon.
static hipStream_t stream_after_prompt_calls(void) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    for (int round = 0; round < 20; round++) {
        HIP_OK(hipLaunchHostFunc(stream, do_nothing, NULL));
        HIP_OK(hipStreamSynchronize(stream));
    }
    return stream;
}

static long naps_while_asleep(void) {
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    test_sleep_ms(200);
    getrusage(RUSAGE_SELF, &after);
    return after.ru_nvcsw - before.ru_nvcsw;
}

RH_TEST_ALONE(a_host_function_that_is_long_in_coming_wakes_few_threads) {
    hipStream_t stream = stream_after_prompt_calls();
    test_gate *gate = test_stall(stream);
    HIP_OK(hipLaunchHostFunc(stream, do_nothing, NULL));
    RH_AWAIT(naps_while_asleep() < 100, "its threads keep waking");
    test_release(gate);
    HIP_OK(hipStreamSynchronize(stream));
}

static hipStream_t healthy_stream;
static test_gate *healthy_gate;

static void wait_or_fault(size_t thread) {
    if (thread == 0) {
        (void)hipStreamSynchronize(healthy_stream); // It may or may not learn of the fault.
        return;
    }
    test_sleep_ms(50);
    HIP_OK(hipSetDevice(1));
    (void)test_launch_store(NULL, 1, NULL); // It may have faulted by the time it returns.
    HIP_EXPECT(hipDeviceSynchronize(), hipErrorIllegalAddress);
    test_sleep_ms(50);
    test_release(healthy_gate);
}

RH_TEST_ALONE(a_wait_for_a_host_function_ends_though_another_device_faults) {
    if (TEST_SANITIZED)
        test_skip("a sanitizer takes faults for itself");
    test_need_two_devices();
    healthy_stream = stream_after_prompt_calls();
    healthy_gate = test_stall(healthy_stream);
    HIP_OK(hipLaunchHostFunc(healthy_stream, do_nothing, NULL));
    test_run_threads(wait_or_fault, 2);
}
