// A binary may register any image that is not this release's own. Its kernels are then refused.
// An image of this release holds pointers and code, and is trusted as the rest of its binary is.
#include "fuzz/fuzz.h"
#include "kernel/image.h"
#include "support/registration_abi.h"

#include <hip/hip_runtime_api.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char key, variable, name[] = "kernel";
    rh_image image = {0};
    memcpy(&image, data, size < sizeof image ? size : sizeof image);
    if (size % 2 == 1)
        image.magic = RH_IMAGE_MAGIC;
    if (image.magic == RH_IMAGE_MAGIC && image.version == RH_IMAGE_VERSION)
        return 0;
    const test_binary_record record = {TEST_BINARY_MAGIC ^ (size % 5 == 0), 1,
                                       size % 7 == 0 ? NULL : &image, NULL};
    void **binary = __hipRegisterFatBinary(&record), *address;
    __hipRegisterFunction(binary, &key, name, name, UINT32_MAX, NULL, NULL, NULL, NULL, NULL);
    __hipRegisterVar(binary, &variable, name, name, 0, size, 0, 0);
    const dim3 one = {1, 1, 1};
    FUZZ_CHECK(hipLaunchKernel(&key, one, one, NULL, 0, NULL) != hipSuccess);
    FUZZ_CHECK(hipGetSymbolAddress(&address, &variable) != hipSuccess);
    __hipUnregisterFatBinary(binary);
    FUZZ_CHECK(hipDeviceSynchronize() == hipSuccess);
    return 0;
}
