// Boxes keep their bytes when they are simplified or cut up, and the host copies and fills them.
#include "base/bulk.h"
#include "support/pattern.h"
#include "support/test.h"

#include <string.h>

#define ROOM (6 * MIB)

static char source[ROOM], target[ROOM], wanted[ROOM];

static rh_side random_side(uint64_t *random, const rh_box *box, char *base) {
    const size_t pitch = box->width + test_random_below(random, 2) * test_random_below(random, 9);
    return (rh_side){base + test_random_below(random, 64), pitch,
                     pitch * (box->height + test_random_below(random, 2))};
}

static rh_box random_box(uint64_t *random, size_t most_bytes) {
    rh_box box = {.depth = test_random_size(random, 4)};
    box.width = test_random_size(random, most_bytes / 16);
    box.height = test_random_size(random, most_bytes / box.depth / (box.width + 8) - 1);
    box.dst = random_side(random, &box, target);
    box.src = random_side(random, &box, source);
    return box;
}

static void copy_plainly(const rh_box *box, char *into) {
    char *base = into + (box->dst.base - target);
    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++)
            memcpy(base + y * box->dst.pitch + z * box->dst.slice,
                   box->src.base + y * box->src.pitch + z * box->src.slice, box->width);
}

// Checks that `copy` has the effect of a plain copy, on many boxes.
static void check_copier(void (*copy)(rh_box box, uint64_t *random), size_t most_bytes, int count) {
    uint64_t random = test_seed();
    test_pattern_write(source, ROOM, 1);
    for (int i = 0; i < count; i++) {
        const rh_box box = random_box(&random, most_bytes);
        const size_t span = rh_box_extent(&box, &box.dst) + 128;
        memset(target, 0, span);
        memset(wanted, 0, span);
        copy_plainly(&box, wanted);
        copy(box, &random);
        RH_EXPECT(memcmp(target, wanted, span) == 0, "%zu x %zu x %zu", box.width, box.height,
                  box.depth);
    }
}

static void copy_simplified(rh_box box, uint64_t *random) {
    (void)random;
    const size_t bytes = rh_box_bytes(&box);
    const bool dense =
        rh_box_extent(&box, &box.dst) == bytes && rh_box_extent(&box, &box.src) == bytes;
    rh_box_simplify(&box);
    RH_EXPECT(rh_box_is_linear(&box) == dense, "%zu x %zu x %zu", box.width, box.height, box.depth);
    copy_plainly(&box, target);
}

static void copy_in_parts(rh_box box, uint64_t *random) {
    for (size_t offset = 0; offset < rh_box_bytes(&box);) {
        const size_t most = test_random_size(random, 3000);
        const rh_box part = rh_box_part(&box, offset, most);
        RH_REQUIRE(rh_box_bytes(&part) > 0 && rh_box_bytes(&part) <= most, "a part of %zu bytes",
                   rh_box_bytes(&part));
        copy_plainly(&part, target);
        offset += rh_box_bytes(&part);
    }
}

static void copy_in_bulk(rh_box box, uint64_t *random) {
    rh_bulk bulk;
    rh_bulk_plan plan = rh_bulk_plan_part(&box, true);
    plan.lines = (rh_lines)test_random_below(random, RH_LINES_SRC_DEMOTED + 1);
    plan.threads = 1 + (uint32_t)test_random_below(random, 20);
    rh_bulk_start(&bulk, &box, plan);
    rh_bulk_finish(&bulk);
}

RH_TEST(a_simplified_box_moves_the_same_bytes) {
    check_copier(copy_simplified, 4 * KIB, 5000);
}

RH_TEST(the_parts_of_a_box_cover_it) {
    check_copier(copy_in_parts, 4 * KIB, 5000);
}

RH_TEST(bulk_copies_move_their_box_wherever_they_leave_its_lines) {
    check_copier(copy_in_bulk, 4 * KIB, 2000);
    check_copier(copy_in_bulk, 64 * KIB, 4000);
    check_copier(copy_in_bulk, 5 * MIB, 400);
}

RH_TEST(a_bulk_copy_may_overlap_itself) {
    for (size_t down = 0; down < 2; down++) {
        test_pattern_write(target + down * 77, 5 * MIB, 2);
        const rh_box box = rh_box_linear(target + !down * 77, target + down * 77, 5 * MIB);
        rh_bulk_copy(&box);
        RH_EXPECT(test_pattern_mismatch(box.dst.base, 5 * MIB, 2) == 5 * MIB, "wrong bytes");
    }
}

RH_TEST(an_extent_that_overflows_says_so) {
    const rh_box box = {{NULL, SIZE_MAX / 2, 0}, {NULL, 8, SIZE_MAX - 8}, 8, 3, 2};
    RH_EXPECT(rh_box_extent(&box, &box.dst) == SIZE_MAX, "rows wrapped");
    RH_EXPECT(rh_box_extent(&box, &box.src) == SIZE_MAX, "slices wrapped");
}
