// Tests that end in every possible way, for the check that the runner tells them apart.
#include "support/test.h"

#include <stdlib.h>
#include <unistd.h>

RH_TEST(complains) {
    RH_EXPECT(getpid() == 0, "the first complaint");
    RH_EXPECT(getpid() == 0, "the second complaint");
}

RH_TEST(crashes) {
    abort();
}

RH_TEST(leaves_early) {
    _exit(0);
}

RH_TEST(hangs) {
    pause();
}

RH_TEST(skips) {
    test_skip("no such device");
}

RH_TEST(passes) {
    RH_REQUIRE(write(STDERR_FILENO, "said", 4) == 4 && test_printed("said"), "output was lost");
}

RH_TEST_ALONE(crashes_at_exit) {
    atexit(abort);
}
