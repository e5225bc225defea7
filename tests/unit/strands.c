// Strands cover their range once, and bring a failure back to the caller's thread.
#include "copy/strands.h"
#include "support/test.h"

#include <stdatomic.h>
#include <string.h>

#define BEGIN (3 * MIB + 1)
#define END (300 * MIB + 7)

static atomic_size_t moved, ends;

// The ends of neighbouring slices cancel.
static rh_status note_slice(const void *context, size_t begin, size_t end) {
    (void)context;
    moved += end - begin;
    ends ^= begin ^ end;
    return RH_OK;
}

RH_TEST(strands_move_each_byte_once) {
    RH_EXPECT(rh_strands_run(note_slice, NULL, BEGIN, END) == RH_OK, "%s", rh_failure_text());
    RH_EXPECT(moved == END - BEGIN && ends == (BEGIN ^ END), "%zu bytes were moved", moved);
}

static rh_status fail_at(const void *offset, size_t begin, size_t end) {
    const size_t bad = *(const size_t *)offset;
    const rh_status status =
        begin <= bad && bad < end ? rh_fail(RH_DRIVER_ERROR, "byte %zu", bad) : RH_OK;
    if (status == RH_OK) // The text that the caller's thread has last is not the failure's.
        (void)rh_fail(RH_NO_MEMORY, "another text");
    return status;
}

RH_TEST(a_strands_failure_reaches_the_caller_with_its_text) {
    const size_t bad = 100000000;
    RH_EXPECT(rh_strands_run(fail_at, &bad, BEGIN, END) == RH_DRIVER_ERROR, "the status was lost");
    RH_EXPECT(strcmp(rh_failure_text(), "byte 100000000") == 0, "%s", rh_failure_text());
}
