// The planner's choice of route, carrier and segment.
#include "copy/plan.h"
#include "base/util.h"
#include "support/test.h"

#define DEVICE RH_MEM_DEVICE
#define PINNED RH_MEM_PINNED
#define PAGEABLE RH_MEM_PAGEABLE
#define COLD .idle = true, .plain = true, .staging_cold = true, .fast_paths = true

RH_TEST(each_kind_of_copy_takes_its_route) {
    static const struct {
        rh_copy_facts facts;
        rh_route route;
    } rows[] = {
        {{DEVICE, PAGEABLE, 1, .fast_paths = true}, RH_ROUTE_UPLOAD},
        {{RH_MEM_MANAGED, PAGEABLE, GIB, .fast_paths = true}, RH_ROUTE_UPLOAD},
        {{PAGEABLE, DEVICE, 1, .blocks = true, .fast_paths = true}, RH_ROUTE_DOWNLOAD},
        {{DEVICE, PAGEABLE, 1, .blocks = true, COLD}, RH_ROUTE_DIRECT},
        {{DEVICE, PAGEABLE, MIB, COLD}, RH_ROUTE_COLD},
        {{PAGEABLE, DEVICE, MIB, .blocks = true, COLD}, RH_ROUTE_COLD},
        {{DEVICE, PAGEABLE, GIB, COLD}, RH_ROUTE_UPLOAD},
        {{DEVICE, PAGEABLE, MIB, .plain = true, .staging_cold = true, .fast_paths = true},
         RH_ROUTE_UPLOAD},
        {{DEVICE, PAGEABLE, MIB, .idle = true, .staging_cold = true, .fast_paths = true},
         RH_ROUTE_UPLOAD},
        {{DEVICE, PAGEABLE, GIB, .fast_paths = false}, RH_ROUTE_DIRECT},
        {{DEVICE, PINNED, GIB, .blocks = true, .fast_paths = true}, RH_ROUTE_DIRECT},
        {{RH_MEM_REGISTERED, DEVICE, 1, .fast_paths = true}, RH_ROUTE_DIRECT},
        {{DEVICE, DEVICE, GIB, .fast_paths = true}, RH_ROUTE_DIRECT},
        {{PINNED, PINNED, 1, .blocks = true, .fast_paths = true}, RH_ROUTE_HOST},
        {{PINNED, PAGEABLE, MIB, .fast_paths = true}, RH_ROUTE_SNAPSHOT},
        {{PINNED, PAGEABLE, MIB + 1, .fast_paths = true}, RH_ROUTE_HOST},
        {{PINNED, PAGEABLE, 1, .idle = true, .fast_paths = true}, RH_ROUTE_HOST},
        {{DEVICE, PAGEABLE, 1, .device_is_host = true}, RH_ROUTE_SNAPSHOT},
        {{DEVICE, PINNED, 1, .device_is_host = true}, RH_ROUTE_DIRECT},
        {{PAGEABLE, DEVICE, 1, .blocks = true, .device_is_host = true}, RH_ROUTE_HOST},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++)
        RH_EXPECT(rh_copy_route(&rows[i].facts) == rows[i].route, "row %zu", i);
}

RH_TEST(kernels_carry_what_the_engines_are_slow_at_and_may_reach) {
    static const struct {
        uintptr_t dst;
        size_t width, height;
        rh_reach reach;
        rh_carrier carrier;
    } rows[] = {
        {GIB, 4 * KIB, 1, RH_REACH_LINK, RH_CARRIER_BATCH},
        {GIB, 4 * KIB, 1, RH_REACH_DEVICE, RH_CARRIER_BATCH},
        {GIB, 4 * KIB, 1, RH_REACH_NONE, RH_CARRIER_ENGINES},
        {2 * GIB + 8, 4 * KIB, 1, RH_REACH_DEVICE, RH_CARRIER_ENGINES}, // It overlaps itself.
        {GIB + 1, 256 * MIB, 1, RH_REACH_LINK, RH_CARRIER_ENGINES},
        {GIB + 1, 256 * MIB, 1, RH_REACH_DEVICE, RH_CARRIER_KERNEL},
        {GIB, 1, MIB, RH_REACH_LINK, RH_CARRIER_KERNEL},
        {GIB, 1, MIB, RH_REACH_NONE, RH_CARRIER_ENGINES},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        const size_t pitch = rows[i].width + 2;
        const rh_box box = {{(char *)rows[i].dst, pitch, 0},
                            {(char *)(2 * GIB), pitch, 0},
                            rows[i].width,
                            rows[i].height,
                            1};
        RH_EXPECT(rh_copy_carrier(&box, rows[i].reach) == rows[i].carrier, "row %zu", i);
    }
}

RH_TEST(segments_are_bounded_and_let_a_large_copy_overlap_its_packing) {
    for (size_t bytes = 1; bytes < 16 * GIB; bytes += bytes / 3 + 1) {
        const size_t segment = rh_segment_bytes(bytes);
        RH_EXPECT(segment > 0 && segment <= 16 * MIB && (bytes < 4 * MIB || segment < bytes),
                  "%zu bytes go by %zu", bytes, segment);
    }
}

RH_TEST(an_upload_demotes_only_while_many_threads_are_ahead_of_the_link) {
    static const struct {
        rh_staging_facts facts;
        size_t backlog;
        rh_lines lines;
    } rows[] = {
        {{4 * KIB, 1, true}, 8 * MIB, RH_LINES_CACHED},
        {{GIB, 16, true}, 4 * MIB, RH_LINES_STREAMED},
        {{GIB, 16, true}, 8 * MIB, RH_LINES_DST_DEMOTED},
        {{GIB, 16, false}, 8 * MIB, RH_LINES_STREAMED},
        {{GIB, 4, true}, 8 * MIB, RH_LINES_STREAMED},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++)
        RH_EXPECT(rh_upload_lines(&rows[i].facts, rows[i].backlog) == rows[i].lines, "row %zu", i);
}

RH_TEST(a_download_either_outruns_the_cores_caches_or_demotes) {
    for (uint32_t threads = 1; threads <= 256; threads++) {
        const rh_download_plan plan =
            rh_download_plan_for(&(rh_staging_facts){GIB, threads, true}, true);
        const bool outruns = plan.ring * plan.segment_bytes > threads * (3 * MIB);
        RH_EXPECT(plan.ring <= RH_DEEPEST_RING && outruns != plan.demotes,
                  "%u threads have a ring of %zu", threads, plan.ring);
    }
}

RH_TEST(short_downloads_and_those_beside_others_take_little_staging_memory) {
    for (uint32_t threads = 1; threads <= 256; threads++) {
        const rh_download_plan plans[] = {
            rh_download_plan_for(&(rh_staging_facts){8 * MIB, threads, true}, true),
            rh_download_plan_for(&(rh_staging_facts){GIB, threads, true}, false)};
        for (size_t i = 0; i < RH_COUNT(plans); i++)
            RH_EXPECT(plans[i].ring * plans[i].segment_bytes <= 8 * MIB, "%u threads", threads);
    }
}

RH_TEST(a_long_copys_first_and_last_segments_are_small) {
    const size_t bytes = 64 * MIB + 1;
    const size_t first = rh_tapered_bytes(4 * MIB, 0, bytes);
    size_t count = 0;
    size_t last = 0;
    for (size_t left = bytes; left > 0; left -= last, count++)
        last = rh_min(rh_tapered_bytes(4 * MIB, bytes - left, left), left);
    RH_EXPECT(first <= MIB / 2 && last <= MIB / 2 && count <= 23, "%zu segments, from %zu to %zu",
              count, first, last);
    RH_EXPECT(rh_tapered_bytes(600 * KIB, 0, 2400 * KIB) == 600 * KIB, "a short one left a sliver");
}

RH_TEST(strands_are_for_long_copies_on_busy_machines) {
    static const struct {
        size_t left;
        uint32_t at_hand, width;
        bool repay;
    } rows[] = {
        {GIB, 1, 16, true}, {GIB, 3, 16, true}, {GIB, 1, 2, true},  {8 * MIB, 1, 16, false},
        {GIB, 1, 1, false}, {GIB, 2, 2, false}, {GIB, 3, 4, false}, {GIB, 8, 128, false},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++)
        RH_EXPECT(rh_strands_repay(rows[i].left, rows[i].at_hand, rows[i].width) == rows[i].repay,
                  "row %zu", i);
}
