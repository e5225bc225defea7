// The fake driver's calls that only affect speed or capacity. It checks them, and does nothing.
#include "support/fake_cuda/regions.h"

#define LAST_ADVICE 6
#define LAST_LIMIT 2

static CUresult check_pages(const char *base, size_t size, CUdevice device) {
    const fake_region *region = fake_region_find(base, 1);
    FAKE_RULE(size > 0 && region != NULL && region->type == FAKE_MANAGED, FAKE_INVALID_VALUE);
    FAKE_RULE(rh_allocation_holds(&region->range, base, size), FAKE_INVALID_VALUE);
    FAKE_RULE(device >= CU_DEVICE_CPU && device < fake.device_count, FAKE_INVALID_DEVICE);
    return CUDA_SUCCESS;
}

CUresult cuMemAdvise(CUaddress base, size_t size, int advice, CUdevice device) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    FAKE_RULE(advice >= 1 && advice <= LAST_ADVICE, FAKE_INVALID_VALUE);
    return check_pages(base, size, device);
}

CUresult cuMemPrefetchAsync(CUaddress base, size_t size, CUdevice device, CUstream stream) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(fake_stream_device(stream) != NULL, FAKE_INVALID_HANDLE);
    return check_pages(base, size, device);
}

CUresult cuCtxSetLimit(int limit, size_t value) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(limit >= 0 && limit <= LAST_LIMIT && value > 0, FAKE_INVALID_VALUE);
    return CUDA_SUCCESS;
}
