// A program that has HIP only through a library of kernels, which it loads and unloads.
#include "support/kernels.h"
#include "support/test.h"

#include <dlfcn.h>

#define FIND(library, name)         \
    __typeof__(name) *name##_found; \
    RH_REQUIRE((*(void **)&name##_found = dlsym(library, #name)) != NULL, "%s", dlerror())

RH_TEST_ALONE(a_library_may_be_unloaded_with_its_kernels_queued) {
    for (uint32_t round = 1; round <= 10; round++) {
        const char *path = test_path("../lib/libtest_kernels.so");
        void *library = dlopen(path, RTLD_NOW);
        RH_REQUIRE(library != NULL, "%s", dlerror());
        FIND(library, hipHostMalloc);
        FIND(library, test_launch_wait);
        FIND(library, test_launch_store);
        test_gate *gate;
        RH_REQUIRE(hipHostMalloc_found((void **)&gate, sizeof *gate, 0) == hipSuccess, "no memory");
        *gate = (test_gate){0};
        RH_REQUIRE(test_launch_wait_found(gate, 10, 1, 1, NULL) == hipSuccess &&
                       test_launch_store_found(&gate->value, round, NULL) == hipSuccess,
                   "no launch in round %u", round);
        dlclose(library);
        RH_EXPECT(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL, "the library stayed");
        RH_EXPECT(gate->value == round, "its kernels did not finish first");
    }
}
