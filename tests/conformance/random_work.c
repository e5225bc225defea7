// Random work agrees with a plain reference. TEST_SEED chooses other work.
#include "support/hip_test.h"
#include "support/model.h"

#include <stdlib.h>

RH_TEST(random_work_on_small_buffers_agrees_with_the_model) {
    test_model_run((test_model_plan){test_seed(), 4000, 64 * KIB, test_device_count()});
}

RH_TEST(random_work_on_large_buffers_agrees_with_the_model) {
    test_model_run((test_model_plan){test_seed(), 300, 12 * MIB, test_device_count()});
}

RH_TEST_ALONE(random_work_agrees_with_the_model_when_the_fast_paths_are_off) {
    setenv("ROSEHIP_DIRECT", "1", true);
    test_model_run((test_model_plan){test_seed(), 500, MIB, test_device_count()});
}
