// The workload that takes device memory through the virtual-memory calls, and gives it back.
#include "base/util.h"
#include "workloads/block.h"
#include "workloads/timing.h"

typedef struct {
    hipMemAllocationProp properties;
    size_t size;
    bool used; // Only outside the timed loop.
    uint64_t seed;
} mapping;

static rh_status run_cycles(void *context, size_t count) {
    const mapping *self = context;
    const hipMemAccessDesc access = {self->properties.location, hipMemAccessFlagsProtReadWrite};
    for (; count > 0; count--) {
        void *base = NULL;
        hipMemGenericAllocationHandle_t handle = NULL;
        TRY_CALL(MemAddressReserve, (&base, self->size, 0, NULL, 0));
        TRY_CALL(MemCreate, (&handle, self->size, &self->properties, 0));
        TRY_CALL(MemMap, (base, self->size, 0, handle, 0));
        TRY_CALL(MemSetAccess, (base, self->size, &access, 1));
        if (self->used) {
            RH_TRY(block_mark(base, self->size, self->seed));
            RH_TRY(block_check(base, self->size, self->seed));
        }
        TRY_CALL(MemUnmap, (base, self->size));
        TRY_CALL(MemRelease, (handle));
        TRY_CALL(MemAddressFree, (base, self->size));
    }
    return RH_OK;
}

rh_status virtual_memory_cycle(const trial *run, sample *out) {
    mapping self = {.properties = {.type = hipMemAllocationTypePinned,
                                   .location = {hipMemLocationTypeDevice, run->device}},
                    .seed = run->seed};
    size_t granule = 0;
    TRY_CALL(MemGetAllocationGranularity,
             (&granule, &self.properties, hipMemAllocationGranularityMinimum));
    self.size = rh_round_up(run->size, granule);
    RH_TRY(timing_sample(run, run_cycles, &self, out));
    self.used = true;
    return run_cycles(&self, 1);
}
