// The index of free ranges.
#include "alloc/ranges.h"
#include "support/pattern.h"
#include "support/test.h"

#define UNIT RH_RANGES_LEAST_BYTES

RH_TEST(a_range_of_any_size_is_found_by_that_size_and_by_no_larger) {
    static rh_ranges index;
    uint64_t random = test_seed();
    for (int i = 0; i < 20000; i++) {
        rh_range range = {.size = test_random_size(&random, RH_MAX_BYTES / UNIT) * UNIT};
        rh_ranges_insert(&index, &range);
        RH_REQUIRE(rh_ranges_take(&index, range.size + UNIT, SIZE_MAX) == NULL &&
                       rh_ranges_take(&index, UNIT, range.size - 1) == NULL,
                   "%zu bytes were outside the bounds", range.size);
        RH_REQUIRE(rh_ranges_take(&index, range.size, range.size) == &range && !range.free,
                   "%zu bytes were not found", range.size);
    }
}

RH_TEST(the_closest_fit_is_taken) {
    static rh_ranges index;
    rh_range ranges[] = {{.size = GIB}, {.size = 64 * KIB}, {.size = 4 * KIB}, {.size = MIB}};
    for (size_t i = 0; i < RH_COUNT(ranges); i++)
        rh_ranges_insert(&index, &ranges[i]);
    rh_ranges_remove(&index, &ranges[1]);
    RH_EXPECT(rh_ranges_take(&index, 5 * KIB, SIZE_MAX) == &ranges[3], "not the closest");
    RH_EXPECT(rh_ranges_take(&index, 5 * KIB, SIZE_MAX) == &ranges[0], "not the next closest");
    RH_EXPECT(rh_ranges_take(&index, 5 * KIB, SIZE_MAX) == NULL, "too small a range");
}

RH_TEST(a_split_range_joins_its_free_neighbours_again) {
    static rh_ranges index;
    rh_range first = {.size = MIB}, second, third;
    rh_ranges_split(&index, &first, 4 * KIB, &second);
    RH_REQUIRE(rh_ranges_take(&index, UNIT, SIZE_MAX) == &second, "the rest was not indexed");
    rh_ranges_split(&index, &second, 8 * KIB, &third);
    RH_EXPECT(third.offset == 12 * KIB && third.size == MIB - 12 * KIB, "wrong remainder");
    RH_EXPECT(rh_ranges_absorb(&index, &second, &first) == NULL, "a live neighbour was absorbed");
    rh_ranges_insert(&index, &first);
    RH_EXPECT(rh_ranges_absorb(&index, &second, second.lower) == &first &&
                  rh_ranges_absorb(&index, &second, second.higher) == &third,
              "a free neighbour was left");
    RH_EXPECT(second.offset == 0 && second.size == MIB && index.levels == 0, "not whole again");
}
