// Pages, and what the kernel says of the program's mappings.
#include "base/pages.h"
#include "base/mappings.h"
#include "support/pattern.h"
#include "support/process.h"
#include "support/test.h"

#include <sys/mman.h>

#define PAGE TEST_PAGE_BYTES

RH_TEST(populating_pages_keeps_their_bytes) {
    void *base;
    RH_REQUIRE(rh_pages_map(16 * MIB, &base) == RH_OK, "%s", rh_failure_text());
    RH_EXPECT((uintptr_t)base % (2 * MIB) == 0, "at %p", base);
    RH_EXPECT(rh_pages_untouched(base, 16 * MIB), "new pages count as used");
    test_pattern_write(base, 3 * MIB, 1);
    rh_pages_populate(base, 16 * MIB);
    RH_EXPECT(!rh_pages_untouched(base, 16 * MIB), "the pages are still missing");
    RH_EXPECT(test_pattern_mismatch(base, 3 * MIB, 1) == 3 * MIB, "bytes changed");
    rh_pages_unmap(base, 16 * MIB);
}

RH_TEST(a_reservation_is_aligned_and_takes_a_free_hint) {
    void *first, *second, *again;
    RH_REQUIRE(rh_pages_reserve(MIB, GIB, NULL, &first) == RH_OK &&
                   rh_pages_reserve(MIB, GIB, first, &second) == RH_OK,
               "%s", rh_failure_text());
    RH_EXPECT(((uintptr_t)first | (uintptr_t)second) % GIB == 0 && first != second, "%p and %p",
              first, second);
    rh_pages_unmap(first, MIB);
    RH_EXPECT(rh_pages_reserve(MIB, PAGE, first, &again) == RH_OK && again == first, "at %p",
              again);
    rh_pages_unmap(again, MIB);
    rh_pages_unmap(second, MIB);
}

RH_TEST(a_range_has_the_traits_of_all_its_mappings) {
    // In order: private, shared, read-only, without access, private, a hole, private.
    uint8_t *pages = test_map(7 * PAGE);
    test_map_file(pages + PAGE, PAGE, PROT_READ | PROT_WRITE, 1);
    mprotect(pages + 2 * PAGE, PAGE, PROT_READ);
    mprotect(pages + 3 * PAGE, PAGE, PROT_NONE);
    munmap(pages + 5 * PAGE, PAGE);
    static const struct {
        size_t offset, size;
        bool mapped, writable, shared;
    } rows[] = {
        {0, PAGE, true, true, false},          {1, PAGE, true, true, true},
        {0, 3 * PAGE, true, false, true},      {2 * PAGE, 1, true, false, false},
        {2 * PAGE, PAGE + 1, .mapped = false}, {4 * PAGE, 3 * PAGE, .mapped = false},
        {5 * PAGE, 1, .mapped = false},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        rh_mapping_traits traits;
        const bool mapped =
            rh_mappings_inspect(pages + rows[i].offset, rows[i].size, &traits) == RH_OK;
        RH_EXPECT(mapped == rows[i].mapped && (!mapped || (traits.writable == rows[i].writable &&
                                                           traits.shared == rows[i].shared)),
                  "row %zu", i);
    }
    munmap(pages, 7 * PAGE);
}
