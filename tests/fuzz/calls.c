// Any sequence of calls, with stale handles and sizes that overflow, leaves the device working.
//
// Only the program can know how long a pageable buffer is, so every copy has a side that the
// runtime knows, and which is no longer than this program's one pageable buffer.
#include "base/util.h"
#include "fuzz/fuzz.h"

#include <hip/hip_runtime_api.h>

#define SLOTS 4
#define LARGEST_BLOCK (2 * RH_MIB)
#define MOST_MADE 256

typedef enum { BLOCK, STREAM, EVENT, POOL, PHYSICAL, RESERVATION, THING_COUNT } thing;

static struct {
    const uint8_t *next, *end;
    void *slots[THING_COUNT][SLOTS]; // What they name may have ended since.
    struct {
        thing type;
        void *value;
    } made[MOST_MADE];
    size_t made_count;
} run;

static _Alignas(4096) char pageable[LARGEST_BLOCK];

static unsigned byte(void) {
    return run.next < run.end ? *run.next++ : 0;
}

// Half are exact, since virtual memory takes no others.
static size_t size(void) {
    static const size_t near[] = {0, 0, 256, 4096, 65536, RH_MIB, (size_t)1 << 47, (size_t)1 << 63};
    const unsigned choice = byte();
    return near[choice % RH_COUNT(near)] + (choice < 128 ? 0 : (size_t)choice / 8 - 20);
}

static size_t small(void) {
    return byte() % 9;
}

static void *any(thing type) {
    const unsigned choice = byte();
    return run.slots[choice >= 250 ? choice % THING_COUNT : type][choice % SLOTS];
}

// Ended blocks may have gone back to the system, and would then pass for pageable memory.
static char *known(void) {
    char *pointer = (char *)((uintptr_t)any(byte() % 4 ? BLOCK : RESERVATION) + small() * 100);
    hipPointerAttribute_t found;
    const bool live = hipPointerGetAttributes(&found, pointer) == hipSuccess &&
                      found.type != hipMemoryTypeUnregistered;
    return live ? pointer : NULL;
}

static char *known_or_pageable(void) {
    return byte() % 2 ? known() : pageable;
}

static void keep(thing type, hipError_t status, void *const *value) {
    if (status != hipSuccess)
        return;
    run.slots[type][byte() % SLOTS] = *value;
    run.made[run.made_count].type = type;
    run.made[run.made_count++].value = *value;
}

static const hipMemLocation device = {hipMemLocationTypeDevice, 0};

// It is mapped here too, since separate steps hardly ever agree on a handle, a place and a size.
static void make_physical(void) {
    const hipMemAllocationProp physical = {hipMemAllocationTypePinned, .location = device};
    const hipMemAccessDesc access = {device, (hipMemAccessFlags)(byte() % 4)};
    const size_t bytes = size();
    void *made = NULL, *base = any(RESERVATION);
    keep(PHYSICAL, hipMemCreate((hipMemGenericAllocationHandle_t *)&made, bytes, &physical, 0),
         &made);
    if (hipMemMap(base, bytes, 0, made, 0) == hipSuccess)
        (void)hipMemSetAccess(base, bytes, &access, 1);
}

static void make(void) {
    void *made = NULL;
    const hipMemPoolProps pool = {hipMemAllocationTypePinned, .location = device,
                                  .maxSize = size()};
    switch (byte() % 10) {
    case 0:
        keep(BLOCK, hipMalloc(&made, size()), &made);
        break;
    case 1:
        keep(BLOCK, hipHostMalloc(&made, size(), (unsigned)small()), &made);
        break;
    case 2:
        keep(BLOCK, hipMallocManaged(&made, size(), (unsigned)small()), &made);
        break;
    case 3:
        keep(BLOCK, hipMallocFromPoolAsync(&made, size(), any(POOL), any(STREAM)), &made);
        break;
    case 4:
        keep(BLOCK, hipMallocPitch(&made, &(size_t){0}, small() * 99, size() & ~(size_t)0x1FFF00),
             &made);
        break;
    case 5:
        keep(STREAM, hipStreamCreateWithFlags((hipStream_t *)&made, byte() % 3), &made);
        break;
    case 6:
        keep(EVENT, hipEventCreateWithFlags((hipEvent_t *)&made, byte() % 4), &made);
        break;
    case 7:
        keep(POOL, hipMemPoolCreate((hipMemPool_t *)&made, &pool), &made);
        break;
    case 8:
        make_physical();
        break;
    default:
        keep(RESERVATION, hipMemAddressReserve(&made, LARGEST_BLOCK, size(), NULL, 0), &made);
    }
}

static void end(thing type, void *value) {
    switch (type) {
    case BLOCK:
        (void)hipFree(value);
        (void)hipHostFree(value);
        break;
    case STREAM:
        (void)hipStreamDestroy(value);
        break;
    case EVENT:
        (void)hipEventDestroy(value);
        break;
    case POOL:
        (void)hipMemPoolDestroy(value);
        break;
    case PHYSICAL:
        (void)hipMemRelease(value);
        break;
    default:
        for (size_t mapped = RH_PAGE_BYTES; mapped <= RH_MIB; mapped *= 16)
            (void)hipMemUnmap(value, mapped);
        (void)hipMemAddressFree(value, LARGEST_BLOCK);
    }
}

static void end_any(void) {
    const thing type = byte() % THING_COUNT;
    end(type, any(type));
}

static void copy(void) {
    char *sides[] = {known(), known_or_pageable()};
    const unsigned to = byte() % 2;
    const hipMemcpyKind kind = byte() % 2 ? hipMemcpyDefault : byte() % 6;
    const size_t pitch = size(), rows = byte() % 2 ? small() : size();
    const hipMemcpy3DParms box = {.srcPtr = {sides[!to], pitch, 0, rows},
                                  .dstPtr = {sides[to], pitch, 0, rows},
                                  .extent = {size(), rows, byte() % 2 ? small() : size()},
                                  .kind = kind};
    if (byte() % 2)
        (void)hipMemcpyAsync(sides[to], sides[!to], size(), kind, any(STREAM));
    else if (byte() % 2)
        (void)hipMemcpy2DAsync(sides[to], pitch, sides[!to], pitch, size(), rows, kind,
                               any(STREAM));
    else
        (void)hipMemcpy3DAsync(&box, any(STREAM));
}

static void fill(void) {
    if (byte() % 2)
        (void)hipMemsetD32Async(any(BLOCK), 1, size(), any(STREAM));
    else
        (void)hipMemset2DAsync(any(BLOCK), size(), 1, size(), byte() % 2 ? small() : size(),
                               any(STREAM));
}

static void order(void) {
    (void)hipEventRecord(any(EVENT), any(STREAM));
    (void)hipStreamWaitEvent(any(STREAM), any(EVENT), 0);
    (void)hipEventElapsedTime(&(float){0}, any(EVENT), any(EVENT));
    (void)hipStreamQuery(any(STREAM));
}

// These change what queued work may use, so a right program waits for that work first.
static void rearrange(void) {
    FUZZ_CHECK(hipDeviceSynchronize() == hipSuccess);
    const hipMemAccessDesc access = {device, (hipMemAccessFlags)(byte() % 4)};
    switch (byte() % 8) {
    case 0:
        (void)hipMemMap(any(RESERVATION), size(), 0, any(PHYSICAL), 0);
        break;
    case 1:
        (void)hipMemSetAccess(any(RESERVATION), size(), &access, 1);
        break;
    case 2:
        (void)hipMemUnmap(any(RESERVATION), size());
        break;
    case 3:
        (void)hipFreeAsync(any(BLOCK), any(STREAM));
        break;
    case 4:
        (void)hipMemPoolTrimTo(any(POOL), size());
        break;
    case 5:
        (void)hipHostRegister(pageable + small(), size(), byte());
        break;
    case 6:
        (void)hipDeviceReset();
        break;
    default:
        end_any();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) {
    static void (*const steps[])(void) = {make, make,  copy,      copy,
                                          fill, order, rearrange, rearrange};
    run = (__typeof__(run)){data, .end = data + length};
    size_t before, after, total;
    FUZZ_CHECK(hipMemGetInfo(&before, &total) == hipSuccess);
    while (run.next < run.end && run.made_count < MOST_MADE)
        steps[byte() % RH_COUNT(steps)]();

    FUZZ_CHECK(hipDeviceSynchronize() == hipSuccess);
    for (size_t offset = 0; offset < 9; offset++)
        (void)hipHostUnregister(pageable + offset);
    while (run.made_count-- > 0)
        end(run.made[run.made_count].type, run.made[run.made_count].value);
    FUZZ_CHECK(hipDeviceSynchronize() == hipSuccess);
    FUZZ_CHECK(hipMemGetInfo(&after, &total) == hipSuccess && after == before);
    return 0;
}
