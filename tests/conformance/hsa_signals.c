// Signals: their values, waits for them, and handlers.
#include "conformance/hsa_test.h"
#include "conformance/peer.h"

#include <stdatomic.h>

#define EQ HSA_SIGNAL_CONDITION_EQ
#define BLOCKED HSA_WAIT_STATE_BLOCKED
#define BRIEFLY 2000000 // Ticks.

static hsa_signal_value_t await(hsa_signal_t signal, hsa_signal_value_t value) {
    return hsa_signal_wait_acquire(signal, EQ, value, UINT64_MAX, BLOCKED);
}

#define CHECK_UPDATE(order, operation, wanted)    \
    hsa_signal_store_screlease(signal, 12);       \
    hsa_signal_##operation##_##order(signal, 10); \
    RH_EXPECT(hsa_signal_load_scacquire(signal) == (wanted), #operation "_" #order " is wrong");

// A failed swap stores nothing, and both kinds return what they found.
#define CHECK_SWAP(order, unused)                                \
    hsa_signal_store_release(signal, 10);                        \
    RH_EXPECT(hsa_signal_cas_##order(signal, 9, 1) == 10 &&      \
                  hsa_signal_cas_##order(signal, 10, 2) == 10 && \
                  hsa_signal_exchange_##order(signal, 3) == 2 && \
                  hsa_signal_load_acquire(signal) == 3,          \
              "a swap is wrong in order " #order);

RH_TEST(each_signal_operation_works_in_each_memory_order) {
    const hsa_signal_t signal = test_signal(INT64_MIN);
    RH_EXPECT(hsa_signal_load_relaxed(signal) == INT64_MIN, "the first value is lost");
    RH_HSA_UPDATE_ORDERS(CHECK_UPDATE, add, 22)
    RH_HSA_UPDATE_ORDERS(CHECK_UPDATE, subtract, 2)
    RH_HSA_UPDATE_ORDERS(CHECK_UPDATE, and, 8)
    RH_HSA_UPDATE_ORDERS(CHECK_UPDATE, or, 14)
    RH_HSA_UPDATE_ORDERS(CHECK_UPDATE, xor, 6)
    RH_HSA_UPDATE_ORDERS(CHECK_UPDATE, exchange, 10)
    CHECK_UPDATE(relaxed, silent_store, 10)
    CHECK_UPDATE(screlease, silent_store, 10)
    RH_HSA_UPDATE_ORDERS(CHECK_SWAP, )
    HSA_OK(hsa_signal_destroy(signal));
}

static uint64_t timestamp(void) {
    uint64_t now;
    HSA_OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now));
    return now;
}

RH_TEST(a_wait_for_an_unmet_condition_lasts_its_timeout) {
    const hsa_signal_t signal = test_signal(5);
    static const hsa_signal_value_t met[] = {5, 4, 6, 5};
    static const hsa_signal_value_t unmet[] = {4, 5, 5, 6};
    for (hsa_signal_condition_t condition = 0; condition < 4; condition++) {
        RH_EXPECT(hsa_signal_wait_relaxed(signal, condition, met[condition], UINT64_MAX, BLOCKED) ==
                      5,
                  "condition %u", condition);
        const uint64_t start = timestamp();
        const hsa_signal_value_t seen =
            hsa_signal_wait_relaxed(signal, condition, unmet[condition], BRIEFLY, condition % 2);
        RH_EXPECT(seen == 5 && timestamp() - start >= BRIEFLY, "condition %u ended early",
                  condition);
    }
    HSA_OK(hsa_signal_destroy(signal));
}

static hsa_signal_t shared[3];

// Now and then the other side is left long enough to fall asleep.
static void play(hsa_signal_t ball, size_t side) {
    for (hsa_signal_value_t turn = (hsa_signal_value_t)side; turn < 400; turn += 2) {
        RH_REQUIRE(await(ball, turn) == turn, "the wait for %zd ended early", turn);
        if (turn % 25 == 0)
            test_sleep_ms(1);
        hsa_signal_add_screlease(ball, 1);
    }
}

static void play_in_thread(size_t side) {
    play(shared[0], side);
}

RH_TEST(threads_wake_each_other_through_a_signal) {
    shared[0] = test_signal(0);
    test_run_threads(play_in_thread, 2);
    HSA_OK(hsa_signal_destroy(shared[0]));
}

static void wait_for_several(size_t thread) {
    hsa_signal_condition_t conditions[] = {EQ, EQ, EQ};
    hsa_signal_value_t compares[] = {7, 0, 8};
    hsa_signal_value_t seen[3];
    if (thread == 0) {
        RH_EXPECT(hsa_amd_signal_wait_any(3, shared, conditions, compares, UINT64_MAX, BLOCKED,
                                          seen) == 2 &&
                      seen[0] == 8,
                  "the wrong signal was named");
        RH_EXPECT(hsa_amd_signal_wait_all(3, shared, conditions, compares, BRIEFLY, BLOCKED,
                                          seen) == UINT32_MAX,
                  "one signal was enough");
        hsa_signal_store_relaxed(shared[0], 1);
        RH_EXPECT(hsa_amd_signal_wait_all(3, shared, conditions, compares, UINT64_MAX, BLOCKED,
                                          seen) == 0 &&
                      seen[0] == 7 && seen[2] == 8,
                  "the values are wrong");
    } else {
        test_sleep_ms(5);
        hsa_signal_store_relaxed(shared[2], 8);
        await(shared[0], 1);
        hsa_signal_store_relaxed(shared[0], 7);
    }
}

RH_TEST(a_thread_waits_for_any_or_all_of_several_signals) {
    shared[0] = test_signal(0);
    shared[1] = (hsa_signal_t){0};
    shared[2] = test_signal(0);
    test_run_threads(wait_for_several, 2);

    hsa_signal_group_t group;
    hsa_signal_t met;
    hsa_signal_value_t value;
    HSA_EXPECT(hsa_signal_group_create(3, shared, 0, NULL, &group), ERROR_INVALID_SIGNAL);
    shared[1] = shared[2];
    HSA_OK(hsa_signal_group_create(2, shared, 1, &test_hsa()->cpu, &group));
    HSA_OK(hsa_signal_group_wait_any_relaxed(group, (hsa_signal_condition_t[]){EQ, EQ},
                                             (hsa_signal_value_t[]){0, 8}, BLOCKED, &met, &value));
    RH_EXPECT(met.handle == shared[1].handle && value == 8, "the wrong signal was named");
    HSA_OK(hsa_signal_group_wait_any_scacquire(group, (hsa_signal_condition_t[]){EQ, EQ},
                                               (hsa_signal_value_t[]){7, 0}, BLOCKED, &met,
                                               &value));
    RH_EXPECT(met.handle == shared[0].handle && value == 7, "the wrong signal was named");
    HSA_OK(hsa_signal_group_destroy(group));
    HSA_EXPECT(hsa_signal_group_destroy(group), ERROR_INVALID_SIGNAL_GROUP);
    HSA_OK(hsa_signal_destroy(shared[0]));
    HSA_OK(hsa_signal_destroy(shared[1]));
}

static atomic_int calls;

static bool count_and_reset(hsa_signal_value_t value, void *signal) {
    calls += (int)value;
    hsa_signal_store_relaxed(*(hsa_signal_t *)signal, 0);
    return value != 100;
}

static void set_to_zero(void *signal) {
    hsa_signal_store_relaxed(*(hsa_signal_t *)signal, 0);
}

// Handlers and functions run in order, so one that is due has run by the time this returns.
static void flush_handlers(void) {
    hsa_signal_t done = test_signal(1);
    HSA_OK(hsa_amd_async_function(set_to_zero, &done));
    await(done, 0);
    HSA_OK(hsa_signal_destroy(done));
}

RH_TEST(a_handler_runs_each_time_until_it_declines_or_its_signal_goes) {
    hsa_signal_t signal = test_signal(0);
    calls = 0;
    HSA_OK(
        hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_NE, 0, count_and_reset, &signal));
    for (hsa_signal_value_t value = 1; value <= 1000; value *= 10) {
        hsa_signal_store_relaxed(signal, value);
        flush_handlers();
    }
    HSA_OK(hsa_amd_signal_async_handler(signal, EQ, 5, count_and_reset, &signal));
    HSA_OK(hsa_signal_destroy(signal));
    flush_handlers();
    RH_EXPECT(calls == 111, "the values add up to %d", calls);
}

RH_TEST(a_store_through_the_values_address_is_noticed) {
    hsa_signal_t signal = test_signal(0);
    volatile hsa_signal_value_t *value;
    HSA_EXPECT(hsa_amd_signal_value_pointer(signal, &value), ERROR_INVALID_ARGUMENT);
    HSA_OK(hsa_signal_destroy(signal));
    HSA_OK(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
    HSA_OK(hsa_amd_signal_async_handler(signal, EQ, 100, count_and_reset, &signal));
    HSA_OK(hsa_amd_signal_value_pointer(signal, &value));
    __atomic_store_n(value, 100, __ATOMIC_RELEASE);
    RH_EXPECT(await(signal, 0) == 0, "the handler did not run");
    HSA_OK(hsa_signal_destroy(signal));
}

RH_TEST(bad_signals_are_refused) {
    const hsa_signal_t stale = test_signal(1);
    const hsa_agent_t twice[] = {test_hsa()->gpu, test_hsa()->gpu};
    hsa_signal_t signal;
    HSA_EXPECT(hsa_amd_ipc_signal_create(stale, &(hsa_amd_ipc_signal_t){0}),
               ERROR_INVALID_ARGUMENT);
    HSA_OK(hsa_signal_destroy(stale));
    HSA_EXPECT(hsa_signal_destroy(stale), ERROR_INVALID_SIGNAL);
    HSA_EXPECT(hsa_signal_destroy((hsa_signal_t){0}), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_signal_destroy((hsa_signal_t){12345}), ERROR_INVALID_SIGNAL);
    HSA_EXPECT(hsa_amd_signal_async_handler(stale, EQ, 0, count_and_reset, NULL),
               ERROR_INVALID_SIGNAL);
    HSA_EXPECT(hsa_signal_create(0, 2, twice, &signal), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_signal_create(0, 1, NULL, &signal), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_amd_signal_create(0, 0, NULL, 4, &signal), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_amd_ipc_signal_attach(&(hsa_amd_ipc_signal_t){0}, &signal),
               ERROR_INVALID_ARGUMENT);
    hsa_signal_store_relaxed(stale, 3);
    RH_EXPECT(await(stale, 3) == 0, "a stale signal kept a value");
}

static void attach_and_play(void) {
    hsa_amd_ipc_signal_t token;
    hsa_signal_t signal;
    RECEIVE(token);
    test_hsa();
    HSA_OK(hsa_amd_ipc_signal_attach(&token, &signal));
    play(signal, 1);
    HSA_OK(hsa_amd_signal_async_handler(signal, EQ, -7, count_and_reset, &signal));
    test_meet();
    RH_AWAIT(calls == -7, "the handler did not run");
    HSA_OK(hsa_signal_destroy(signal));
}

RH_TEST_ALONE(processes_wake_each_other_through_a_signal) {
    test_peer_start(attach_and_play);
    hsa_amd_ipc_signal_t token;
    hsa_signal_t signal;
    test_hsa();
    HSA_OK(hsa_amd_signal_create(0, 0, NULL, HSA_AMD_SIGNAL_IPC, &signal));
    HSA_OK(hsa_amd_ipc_signal_create(signal, &token));
    SEND(token);
    play(signal, 0);
    test_meet();
    hsa_signal_store_relaxed(signal, -7);
    HSA_OK(hsa_signal_destroy(signal));
    test_peer_finish();
}
