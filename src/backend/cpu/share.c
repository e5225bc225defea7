// Shares a CPU device's memory with other processes. Spans are private anonymous pages, which is
// fastest and which fork copies, so an export moves a block's pages into a file where they stand.
//
// A page may hold other blocks too, which other threads go on using. So it is write-protected while
// it is copied, and a writer waits in the fault handler until the new page is in place.
#include "backend/cpu/cpu.h"

#include "base/descriptors.h"
#include "base/pages.h"
#include "base/util.h"
#include "kernel/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Writers wait for one step, a few milliseconds, and only one step's pages exist twice.
#define STEP_BYTES (8 * RH_MIB)
#define READ_WRITE (PROT_READ | PROT_WRITE)

// The pages hold freed blocks, and blocks in use by other threads. So sanitizers must not see them
// read, nor forget what they know when the pages are replaced: hence the bare system calls.
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))

static off_t file_offset(const rh_shared_range *range, const char *page) {
    return (off_t)RH_PAGE_BYTES + (page - range->span);
}

static bool replace(char *base, size_t size, int flags, int descriptor, off_t offset) {
    return syscall(SYS_mmap, base, size, READ_WRITE, flags | MAP_FIXED, descriptor, offset) != -1;
}

UNCHECKED static bool is_zero(const char *page) {
    uint64_t bits = 0;
    for (size_t i = 0; i < RH_PAGE_BYTES && bits == 0; i += RH_CACHE_LINE) {
        for (size_t j = 0; j < RH_CACHE_LINE / sizeof bits; j++)
            bits |= ((const uint64_t *)(const void *)(page + i))[j];
    }
    return bits == 0;
}

// Zeros become holes, so that memory that was never touched still costs nothing. Some sandboxes
// cannot make holes, and get the zeros.
static bool write_pages(const rh_shared_range *range, const char *start, const char *end) {
    while (start < end) {
        const bool zero = is_zero(start);
        size_t size = RH_PAGE_BYTES;
        while (start + size < end && is_zero(start + size) == zero)
            size += RH_PAGE_BYTES;
        const off_t offset = file_offset(range, start);
        const bool punched =
            zero && fallocate(range->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
                              (off_t)size) == 0;
        if (!punched && syscall(SYS_pwrite64, range->descriptor, start, size, offset) != (long)size)
            return false;
        start += size;
    }
    return true;
}

static bool move_to_file(const rh_shared_range *range, char *base, size_t size) {
    return write_pages(range, base, base + size) &&
           replace(base, size, MAP_SHARED, range->descriptor, file_offset(range, base));
}

static bool move_from_file(const rh_shared_range *range, char *base, size_t size) {
    void *copy = mmap(NULL, size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED)
        return false;
    if (pread(range->descriptor, copy, size, file_offset(range, base)) == (ssize_t)size &&
        syscall(SYS_mremap, copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, base) != -1)
        return true;
    munmap(copy, size);
    return false;
}

// Returns how many bytes it moved. The rest are as they were.
static size_t move_pages(const rh_shared_range *range, char *base, size_t size,
                         bool (*move)(const rh_shared_range *, char *, size_t)) {
    for (size_t done = 0; done < size; done += STEP_BYTES) {
        const size_t step = rh_min(STEP_BYTES, size - done);
        rh_fault_hold_writers();
        const bool moved =
            mprotect(base + done, step, PROT_READ) == 0 && move(range, base + done, step);
        if (!moved)
            mprotect(base + done, step, READ_WRITE);
        rh_fault_release_writers();
        if (!moved)
            return done;
    }
    return size;
}

rh_status rh_cpu_share(int unit, const rh_shared_range *range) {
    (void)unit;
    char *base = range->span + range->offset;
    const size_t moved = move_pages(range, base, range->size, move_to_file);
    if (moved == range->size)
        return RH_OK;
    const rh_status status =
        rh_fail(RH_NO_MEMORY, "cannot share %zu bytes: %s", range->size, strerror(errno));
    move_pages(range, base, moved, move_from_file);
    return status;
}

// Only the first and the last page can hold a neighbour's bytes. A page that cannot be moved stays
// in the file, where it still works.
void rh_cpu_unshare(const rh_shared_range *range, bool keep_bytes) {
    char *base = range->span + range->offset;
    move_pages(range, base, rh_min(range->size, RH_PAGE_BYTES), move_from_file);
    if (range->size > RH_PAGE_BYTES)
        move_pages(range, base + range->size - RH_PAGE_BYTES, RH_PAGE_BYTES, move_from_file);
    if (range->size <= 2 * RH_PAGE_BYTES)
        return;
    char *inner = base + RH_PAGE_BYTES;
    const size_t inner_bytes = range->size - 2 * RH_PAGE_BYTES;
    if (keep_bytes)
        replace(inner, inner_bytes, MAP_PRIVATE, range->descriptor, file_offset(range, inner));
    else if (replace(inner, inner_bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))
        madvise(base, range->size, MADV_HUGEPAGE);
}

rh_status rh_cpu_attach(int unit, const rh_shared_range *whole, void **out) {
    (void)unit;
    *out = mmap(NULL, whole->size, READ_WRITE, MAP_SHARED, whole->descriptor, RH_PAGE_BYTES);
    if (*out != MAP_FAILED)
        return RH_OK;
    return rh_fail(RH_NO_MEMORY, "cannot map %zu shared bytes: %s", whole->size, strerror(errno));
}

void rh_cpu_detach(int unit, void *base, size_t size) {
    (void)unit;
    rh_pages_unmap(base, size);
}

rh_status rh_cpu_physical_export(int unit, rh_physical *physical, int *out) {
    (void)unit;
    return rh_descriptor_copy(physical->descriptor, out);
}

rh_status rh_cpu_physical_import(int unit, int descriptor, rh_physical **out, size_t *size) {
    struct stat file;
    const int seals = fcntl(descriptor, F_GET_SEALS);
    if (seals < 0 || (seals & RH_CPU_PHYSICAL_SEALS) != RH_CPU_PHYSICAL_SEALS ||
        fstat(descriptor, &file) != 0)
        return rh_fail(RH_BAD_ARGUMENT, "descriptor %d is no exported memory of a CPU device",
                       descriptor);
    rh_physical *physical = malloc(sizeof *physical);
    if (physical == NULL)
        return rh_out_of_records();
    *physical = (rh_physical){.size = (size_t)file.st_size, .descriptor = -1, .imported = true};
    rh_status status = rh_descriptor_copy(descriptor, &physical->descriptor);
    if (status == RH_OK)
        status = rh_cpu_physical_view(physical);
    if (status != RH_OK) {
        rh_cpu_physical_destroy(unit, physical);
        return status;
    }
    *out = physical;
    *size = physical->size;
    return RH_OK;
}
