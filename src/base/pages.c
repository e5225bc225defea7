#include "base/pages.h"

#include "base/host.h"
#include "base/util.h"
#include "base/workers.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define UNTOUCHED_SAMPLES 4
// Asking takes about 50 us, which only a large allocation hides.
#define LEAST_CHECKED_BYTES (16 * RH_MIB)

rh_status rh_pages_check_size(size_t size) {
    if (size <= RH_MAX_BYTES)
        return RH_OK;
    return rh_fail(RH_NO_MEMORY, "%zu bytes do not fit in the address space", size);
}

static rh_status map_aligned(size_t size, size_t alignment, void *hint, int protection,
                             void **out) {
    RH_TRY(rh_pages_check_size(rh_max(size, alignment)));
    const size_t slack = rh_max(alignment, RH_PAGE_BYTES) - RH_PAGE_BYTES;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *start = mmap(hint, size + slack, protection, flags, -1, 0);
    if (start == MAP_FAILED)
        return rh_fail(RH_NO_MEMORY, "cannot map %zu bytes: %s", size, strerror(errno));
    const size_t head = -(uintptr_t)start & (slack + RH_PAGE_BYTES - 1);
    if (head > 0)
        munmap(start, head);
    if (head < slack)
        munmap(start + head + size, slack - head);
    *out = start + head;
    return RH_OK;
}

rh_status rh_pages_reserve(size_t size, size_t alignment, void *hint, void **out) {
    return map_aligned(size, alignment, hint, PROT_NONE, out);
}

rh_status rh_pages_map(size_t size, void **out) {
    RH_TRY(map_aligned(size, RH_HUGE_PAGE_BYTES, NULL, PROT_READ | PROT_WRITE, out));
    rh_pages_prefer_huge(*out, size);
    return RH_OK;
}

void rh_pages_unmap(void *base, size_t size) {
    munmap(base, size);
}

rh_status rh_pages_check_room(size_t size) {
    const size_t available = size < LEAST_CHECKED_BYTES ? SIZE_MAX : rh_host_memory_available();
    if (size <= available)
        return RH_OK;
    return rh_fail(RH_NO_MEMORY, "%zu bytes were asked for, and the host has %zu available", size,
                   available);
}

void rh_pages_prefer_huge(void *base, size_t size) {
    const size_t head = -(uintptr_t)base & (RH_HUGE_PAGE_BYTES - 1);
    if (size >= head + RH_HUGE_PAGE_BYTES)
        madvise((char *)base + head, rh_round_down(size - head, RH_HUGE_PAGE_BYTES), MADV_HUGEPAGE);
}

static char *page_of(char *address) {
    return address - (uintptr_t)address % RH_PAGE_BYTES;
}

bool rh_pages_untouched(void *base, size_t size) {
    for (size_t sample = 1; sample <= UNTOUCHED_SAMPLES; sample++) {
        char *page = page_of((char *)base + size / (UNTOUCHED_SAMPLES + 1) * sample);
        unsigned char resident = 0;
        if (mincore(page, RH_PAGE_BYTES, &resident) != 0 || (resident & 1) != 0)
            return false;
    }
    return true;
}

void rh_pages_fault_in(void *base, size_t size) {
    madvise(page_of(base), (uintptr_t)base % RH_PAGE_BYTES + size, MADV_POPULATE_WRITE);
}

bool rh_pages_populate_is_safe(void) {
    return madvise(NULL, 0, MADV_POPULATE_WRITE) == 0; // From Linux 5.14.
}

typedef struct {
    char *start, *end;
    bool by_advice;
} population;

static void populate_piece(void *context, uint32_t piece) {
    const population *job = context;
    // Pieces end on huge pages, so that no two threads clear the same one.
    const size_t head = (uintptr_t)job->start % RH_HUGE_PAGE_BYTES;
    const size_t from = rh_max(piece * RH_HUGE_PAGE_BYTES, head) - head;
    const size_t to =
        rh_min((piece + 1) * RH_HUGE_PAGE_BYTES - head, (size_t)(job->end - job->start));
    if (job->by_advice) {
        rh_pages_fault_in(job->start + from, to - from);
        return;
    }
    // A compiler would turn an atomic that changes nothing into a load, which maps no page.
    for (size_t offset = from; offset < to; offset += RH_PAGE_BYTES)
        __asm__ volatile("lock orb $0, %0" : "+m"(job->start[offset]));
}

void rh_pages_populate(void *base, size_t size) {
    population job = {.start = page_of(base),
                      .end = (char *)base + size,
                      .by_advice = rh_pages_populate_is_safe()};
    const size_t covered = (uintptr_t)base % RH_HUGE_PAGE_BYTES + size;
    rh_parallel_for(populate_piece, &job, (uint32_t)rh_divide_up(covered, RH_HUGE_PAGE_BYTES));
}

void rh_pages_inherit(void *base, size_t size, bool inherited) {
    madvise(base, size, inherited ? MADV_DOFORK : MADV_DONTFORK);
}
