// A CPU device's memory: host pages, counted against the device's size.
#include "backend/cpu/cpu.h"

#include "base/descriptors.h"
#include "base/host.h"
#include "base/pages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static rh_status system_failure(const char *what, size_t size) {
    return rh_fail(RH_NO_MEMORY, "cannot %s %zu bytes: %s", what, size, strerror(errno));
}

rh_status rh_cpu_acquire(int unit, rh_mem_kind kind, size_t size, void **out) {
    (void)unit;
    if (kind == RH_MEM_MANAGED)
        RH_TRY(rh_pages_check_room(size));
    return rh_pages_map(size, out);
}

void rh_cpu_release(int unit, void *base, size_t size) {
    (void)unit;
    rh_pages_unmap(base, size);
}

rh_status rh_cpu_free_bytes(int unit, size_t *out) {
    *out = rh_budget_left(rh_cpu_budget(unit));
    return RH_OK;
}

rh_status rh_cpu_reserve(int unit, size_t size, size_t alignment, void *hint, void **out) {
    (void)unit;
    return rh_pages_reserve(size, alignment, hint, out);
}

void rh_cpu_unreserve(int unit, void *base, size_t size) {
    (void)unit;
    rh_pages_unmap(base, size);
}

rh_status rh_cpu_physical_view(rh_physical *physical) {
    const int flags = MAP_SHARED | (physical->descriptor < 0 ? MAP_ANONYMOUS | MAP_NORESERVE : 0);
    char *base = mmap(NULL, physical->size, PROT_NONE, flags, physical->descriptor, 0);
    if (base == MAP_FAILED)
        return system_failure("map", physical->size);
    physical->base = base;
    return RH_OK;
}

// Only memory that may be exported gets a file, since programs hold more handles than they may
// have descriptors.
static rh_status back(rh_physical *physical, bool exportable) {
    if (exportable) {
        if (!rh_host_allows_file(physical->size))
            return rh_fail(RH_NO_MEMORY, "%zu exportable bytes exceed the limit on file sizes",
                           physical->size);
        const int file = physical->descriptor =
            rh_descriptor_lift(memfd_create("rosehip", MFD_CLOEXEC | MFD_ALLOW_SEALING));
        if (file < 0 || ftruncate(file, (off_t)physical->size) != 0 ||
            fcntl(file, F_ADD_SEALS, RH_CPU_PHYSICAL_SEALS) != 0)
            return system_failure("make a file of", physical->size);
    }
    return rh_cpu_physical_view(physical);
}

rh_status rh_cpu_physical_create(int unit, size_t size, bool exportable, rh_physical **out) {
    RH_TRY(rh_budget_take(rh_cpu_budget(unit), size));
    rh_physical *physical = malloc(sizeof *physical);
    if (physical == NULL) {
        rh_budget_give(rh_cpu_budget(unit), size);
        return rh_out_of_records();
    }
    *physical = (rh_physical){.size = size, .descriptor = -1};
    const rh_status status = back(physical, exportable);
    if (status == RH_OK)
        *out = physical;
    else
        rh_cpu_physical_destroy(unit, physical);
    return status;
}

void rh_cpu_physical_destroy(int unit, rh_physical *physical) {
    if (physical->base != NULL)
        rh_pages_unmap(physical->base, physical->size);
    if (physical->descriptor >= 0)
        close(physical->descriptor);
    if (!physical->imported)
        rh_budget_give(rh_cpu_budget(unit), physical->size);
    free(physical);
}

rh_status rh_cpu_map(int unit, void *base, size_t size, rh_physical *physical) {
    (void)unit;
    // An old size of 0 makes a second view of shared pages.
    if (mremap(physical->base, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, base) == MAP_FAILED)
        return system_failure("map", size);
    return RH_OK;
}

rh_status rh_cpu_unmap(int unit, void *base, size_t size, rh_physical *physical) {
    (void)unit, (void)physical;
    const int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (mmap(base, size, PROT_NONE, flags, -1, 0) == MAP_FAILED)
        return system_failure("unmap", size);
    return RH_OK;
}

// The devices share the process's page tables, so the pages allow what any of them may do.
rh_status rh_cpu_protect(int unit, void *base, size_t size, rh_access access, rh_access widest) {
    static const int protections[] = {[RH_ACCESS_NONE] = PROT_NONE,
                                      [RH_ACCESS_READ] = PROT_READ,
                                      [RH_ACCESS_READ_WRITE] = PROT_READ | PROT_WRITE};
    (void)unit, (void)access;
    return mprotect(base, size, protections[widest]) == 0 ? RH_OK : system_failure("protect", size);
}
