// Handles and interval sets find what is live, and nothing else.
#include "alloc/handles.h"
#include "alloc/intervals.h"
#include "support/pattern.h"
#include "support/process.h"
#include "support/test.h"

static void cycle_handles(size_t thread) {
    rh_handle stale = NULL, handle;
    for (int round = 0; round < 20000; round++) {
        RH_REQUIRE(rh_handle_create(RH_HANDLE_EVENT, &thread, &handle) == RH_OK, "no handle");
        RH_REQUIRE(rh_handle_find(RH_HANDLE_EVENT, handle) == &thread, "a live handle was lost");
        RH_REQUIRE(rh_handle_find(RH_HANDLE_STREAM, handle) == NULL, "the type was ignored");
        RH_REQUIRE(rh_handle_find(RH_HANDLE_EVENT, stale) == NULL, "a stale handle was followed");
        RH_REQUIRE(rh_handle_destroy(RH_HANDLE_EVENT, handle) == &thread &&
                       rh_handle_destroy(RH_HANDLE_EVENT, handle) == NULL,
                   "a handle must end exactly once");
        stale = round % 1000 == 0 ? handle : stale;
    }
}

RH_TEST(a_stale_handle_is_refused_after_its_slot_is_reused) {
    test_run_threads(cycle_handles, 4);
}

RH_TEST(a_made_up_handle_is_refused) {
    uint64_t random = test_seed();
    rh_handle live;
    RH_REQUIRE(rh_handle_create(RH_HANDLE_POOL, &random, &live) == RH_OK, "no handle");
    for (unsigned i = 0; i < 64000; i++) {
        const uintptr_t made_up =
            i < 64 ? (uintptr_t)live ^ (uintptr_t)1 << i : test_random(&random) >> i % 64;
        RH_EXPECT(rh_handle_find(RH_HANDLE_POOL, (void *)made_up) == NULL, "%#zx", made_up);
    }
    rh_handle_destroy(RH_HANDLE_POOL, live);
}

RH_TEST_HEAVY(one_handle_past_the_limit_is_refused_until_another_ends) {
    if (TEST_SANITIZED)
        test_skip("it would take too long");
    rh_handle last, refused;
    for (uint32_t i = 0; i < RH_MAX_HANDLES; i++)
        RH_REQUIRE(rh_handle_create(RH_HANDLE_EVENT, &last, &last) == RH_OK, "handle %u", i);
    RH_EXPECT(rh_handle_create(RH_HANDLE_EVENT, &last, &refused) == RH_NO_MEMORY, "no limit");
    rh_handle_destroy(RH_HANDLE_EVENT, last);
    RH_EXPECT(rh_handle_create(RH_HANDLE_EVENT, &last, &refused) == RH_OK, "no recovery");
}

RH_TEST(intervals_overlap_by_bytes) {
    static char space[100];
    rh_allocation low = {.base = space + 10, .size = 10}, high = {.base = space + 20, .size = 5};
    rh_intervals set = {0};
    RH_REQUIRE(rh_intervals_insert(&set, &low) == RH_OK &&
                   rh_intervals_insert(&set, &high) == RH_OK,
               "no memory");
    RH_EXPECT(rh_intervals_find(&set, space, 10) == NULL, "found before the start");
    RH_EXPECT(rh_intervals_find(&set, space, 11) == &low, "missed the first byte");
    RH_EXPECT(rh_intervals_find(&set, space + 19, 1) == &low, "missed the last byte");
    RH_EXPECT(rh_intervals_find(&set, space + 20, 80) == &high, "missed the neighbour");
    RH_EXPECT(rh_intervals_find(&set, space + 25, 1) == NULL, "found after the end");
    rh_intervals_remove(&set, &low);
    RH_EXPECT(rh_intervals_find(&set, space, 100) == &high, "missed a range inside");
    rh_intervals_remove(&set, &high);
}
