// The ranges of addresses that the fake driver knows, and the memory behind them.
#include "support/fake_cuda/regions.h"

#include "alloc/intervals.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static rh_intervals regions;
static rh_link hidden = RH_LIST_INIT(hidden);
static unsigned running_kernels;

// Gives each piece of memory a stretch of one sparse file, since a file each would use up the
// process's descriptors.
static bool take_stretch(fake_physical *physical) {
    static int shared_file = -1;
    static off_t shared_end;
    if (physical->exportable) {
        physical->file = memfd_create("fake GPU memory", MFD_CLOEXEC);
    } else {
        if (shared_file < 0)
            shared_file = memfd_create("fake GPU memory", MFD_CLOEXEC);
        physical->file = shared_file;
        physical->offset = shared_end;
        shared_end += (off_t)physical->size;
    }
    return ftruncate(physical->file, physical->offset + (off_t)physical->size) == 0;
}

static CUresult adopt(fake_physical model, fake_physical **out) {
    model.view =
        mmap(NULL, model.size, PROT_READ | PROT_WRITE, MAP_SHARED, model.file, model.offset);
    if (model.view == MAP_FAILED)
        return FAKE_OUT_OF_MEMORY;
    madvise(model.view, model.size, MADV_DONTFORK);
    model.references = 1;
    *out = fake_new(sizeof model);
    **out = model;
    return CUDA_SUCCESS;
}

CUresult fake_physical_create(fake_device *device, size_t size, bool exportable,
                              fake_physical **out) {
    fake_physical model = {.size = size, .device = device, .exportable = exportable};
    if (size > fake.memory_bytes - device->used_bytes || !take_stretch(&model))
        return FAKE_OUT_OF_MEMORY;
    FAKE_TRY(adopt(model, out));
    device->used_bytes += size;
    fake.usage.device_bytes += size;
    return CUDA_SUCCESS;
}

CUresult fake_physical_import(int file, off_t offset, size_t size, fake_physical **out) {
    const fake_physical model = {
        file, offset, size, .device = &fake.devices[0], .exportable = true, .imported = true};
    return adopt(model, out);
}

void fake_physical_release(fake_physical *physical) {
    if (--physical->references > 0)
        return;
    munmap(physical->view, physical->size);
    if (physical->exportable)
        close(physical->file);
    else
        fallocate(physical->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, physical->offset,
                  (off_t)physical->size);
    if (!physical->imported) {
        physical->device->used_bytes -= physical->size;
        fake.usage.device_bytes -= physical->size;
    }
    free(physical);
}

void fake_region_protect(const fake_region *region) {
    const int access = (region->readers ? PROT_READ : 0) | (region->writers ? PROT_WRITE : 0);
    mprotect(region->range.base, region->physical->size, running_kernels > 0 ? access : PROT_NONE);
}

void fake_region_add(const fake_region *model) {
    fake_region *region = fake_new(sizeof *region);
    *region = *model;
    if (rh_intervals_insert(&regions, &region->range) != RH_OK)
        abort();
    fake_physical *physical = region->physical;
    if (physical == NULL)
        return;
    if (mmap(region->range.base, physical->size, PROT_NONE, MAP_SHARED | MAP_FIXED, physical->file,
             physical->offset) == MAP_FAILED)
        abort();
    madvise(region->range.base, physical->size, MADV_DONTFORK);
    physical->references++;
    rh_list_append(&hidden, &region->link);
    fake_region_protect(region);
}

void fake_region_remove(fake_region *region) {
    rh_intervals_remove(&regions, &region->range);
    if (region->physical != NULL) {
        rh_list_remove(&region->link);
        if (mmap(region->range.base, region->physical->size, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
            abort();
        fake_physical_release(region->physical);
    }
    free(region);
}

fake_region *fake_region_find(const void *base, size_t size) {
    return (fake_region *)rh_intervals_find(&regions, base, size);
}

static bool admits(const fake_region *region, const fake_device *device, fake_agent agent,
                   bool writes) {
    unsigned acting_as = fake_bit(device);
    if (agent == FAKE_BY_ENGINE)
        acting_as |= fake_bit(region->device);
    else if (region->type != FAKE_MAPPED)
        acting_as |= device->peers;
    return ((writes ? region->writers : region->readers) & acting_as) != 0;
}

bool fake_can_reach(const fake_device *device, fake_agent agent, const char *base, size_t size,
                    bool writes) {
    for (const char *at = base; at < base + size;) {
        const fake_region *region = fake_region_find(at, 1);
        if (region == NULL || !admits(region, device, agent, writes))
            return false;
        if (region->type != FAKE_MAPPED)
            return at == base && rh_allocation_holds(&region->range, base, size);
        at = region->range.base + region->range.size;
    }
    return true;
}

char *fake_view(const char *address, size_t *length) {
    const fake_region *region = fake_region_find(address, 1);
    if (region == NULL || region->physical == NULL) {
        *length = RH_MAX_BYTES;
        return (char *)address;
    }
    const size_t offset = (size_t)(address - region->range.base);
    *length = region->range.size - offset;
    return region->physical->view + offset;
}

void fake_regions_expose(bool exposed) {
    running_kernels += exposed ? 1 : -1U;
    if (running_kernels > (exposed ? 1 : 0))
        return;
    RH_LIST_EACH (link, &hidden) {
        fake_region_protect(RH_CONTAINER(link, fake_region, link));
    }
}
