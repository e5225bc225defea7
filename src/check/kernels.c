#include "check/kernels.h"

#include "check/analysis.h"
#include "check/host.h"
#include "core/memory.h"

#include <link.h>
#include <stdio.h>

#define PROBES 8
// Far enough that one site's windows leave its neighbours' alone.
#define PROBE_STEP 61
// How far from an allocation an access still counts as its overrun: in a heap, and elsewhere.
#define HEAP_REACH (16 * RH_MIB)
#define OUTSIDE_REACH 64

typedef struct {
    rh_watcher watcher;
    rh_op *op;
} launch;

typedef struct worker {
    rh_watch watch; // A window's `touched` is a set of bytes, or NULL where nothing is recorded.
    uint16_t used[RH_WINDOWS]; // The windows that are not empty.
    size_t used_count;
    rh_op *op;
    const rh_block *block;
    rh_own_memory own;
    bool strayed;
    struct worker *next_spare;
} worker;

typedef struct {
    const void *address;
    size_t size;
    rh_access_mode mode;
    const void *site; // Its return address.
} access;

static _Thread_local worker *self __attribute__((tls_model("initial-exec")));

static worker *spare_workers; // Their windows are empty.

bool rh_kernel_is_running(void) {
    return self != NULL;
}

bool rh_kernel_has_strayed(void) {
    return self != NULL && self->strayed;
}

static void flush(const rh_window *open) {
    if (open->run_start != open->run_end)
        rh_bytes_add(open->touched, open->run_start - open->base, open->run_end - open->base);
}

static bool holds(rh_own_range range, const access *made) {
    return (uintptr_t)made->address - (uintptr_t)range.base < range.size;
}

typedef struct {
    const access *made;
    rh_own_range found;
} search;

// A kernel's constants lie among its binary's, and what finds its block is thread-local.
static int match_constants(struct dl_phdr_info *binary, size_t size, void *context) {
    (void)size;
    search *wanted = context;
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &binary->dlpi_phdr[i];
        const bool constant = segment->p_type == PT_GNU_RELRO ||
                              (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W));
        const void *base = constant ? (const void *)(binary->dlpi_addr + segment->p_vaddr)
                           : segment->p_type == PT_TLS ? binary->dlpi_tls_data
                                                       : NULL;
        wanted->found = (rh_own_range){base, segment->p_memsz};
        if (base != NULL && holds(wanted->found, wanted->made))
            return 1;
    }
    return 0;
}

// Its size is 0 where the address is not the kernel's own.
static rh_own_range find_own(const access *made) {
    for (size_t i = 0; i < RH_COUNT(self->own.ranges); i++)
        if (holds(self->own.ranges[i], made))
            return self->own.ranges[i];
    search wanted = {.made = made};
    return dl_iterate_phdr(match_constants, &wanted) ? wanted.found : (rh_own_range){0};
}

static void report_locked(const access *made, const rh_record *record, bool freed) {
    const uint32_t *thread = self->block->thread_index;
    const uint32_t *block = self->block->block_index;
    const uint32_t *grid = self->block->grid_size;
    char action[128];
    snprintf(action, sizeof action, "thread (%u, %u, %u) of block (%u, %u, %u) %s", thread[0],
             thread[1], thread[2], block[0], block[1], block[2],
             made->mode == RH_MODE_READ || made->mode == RH_MODE_POLL ? "reads" : "writes");
    rh_finding finding = {
        .mistake = RH_MISTAKE_PAGEABLE_ACCESS,
        .rank = {self->op->moment.time,
                 block[0] + (uint64_t)grid[0] * (block[1] + (uint64_t)grid[1] * block[2])},
        .places = {{"accessed", .site = made->site, .here = true},
                   {"queued", .stack = &self->op->stack}}};
    if (record != NULL) {
        rh_record_report_stray(record, freed, &finding, action, made->address, made->size);
        return;
    }
    const bool mapped = rh_host_maps(made->address, 1);
    rh_stack allocated;
    rh_host_find_malloc(made->address, &allocated);
    finding.mistake = mapped ? RH_MISTAKE_PAGEABLE_ACCESS : RH_MISTAKE_OUT_OF_BOUNDS;
    finding.places[2] = (rh_place){"allocated", .stack = &allocated};
    rh_report(&finding, "%s %zu byte%s %s", action, made->size, rh_plural(made->size),
              mapped ? "of pageable host memory, which a GPU cannot reach"
                     : "through a null or wild pointer");
}

// Its run starts beyond every address, so that no access extends it.
static rh_window window_on(const void *base, size_t size, rh_bytes *set) {
    return (rh_window){.base = (uintptr_t)base,
                       .end = (uintptr_t)base + size,
                       .touched = set,
                       .run_start = UINTPTR_MAX,
                       .run_end = UINTPTR_MAX};
}

// A wrong access gets no window, so that the next one is judged afresh.
static bool choose_locked(const access *made, const rh_allocation *found, rh_own_range own,
                          rh_window *out) {
    if (own.size != 0) { // Whatever freed block once had these addresses.
        *out = window_on(own.base, own.size, NULL);
        return true;
    }
    rh_op *op = self->op;
    rh_record *record = rh_record_resolve(made->address, found, op->moment.time);
    if (record == NULL) {
        const bool in_heap = found->origin == RH_ORIGIN_FREED;
        self->strayed |= !in_heap;
        record = rh_record_near(made->address, in_heap ? HEAP_REACH : OUTSIDE_REACH);
        report_locked(made, record, false);
        return false;
    }
    const rh_allocation *memory = &record->allocation;
    const bool freed = record->freed_at != 0 && record->freed_at < op->moment.time;
    if (freed || !rh_allocation_holds(memory, made->address, made->size)) {
        self->strayed |= found->origin == RH_ORIGIN_NONE;
        report_locked(made, record, freed);
        return false;
    }
    op->by_memory |= made->mode == RH_MODE_POLL;
    const bool recorded = memory->origin != RH_ORIGIN_NONE;
    *out = window_on(memory->base, memory->size,
                     recorded ? rh_touch_at_site(op, record, made->mode, made->site)->bytes.set
                              : NULL);
    return true;
}

static bool shows(const rh_window *open, uint32_t number, const void *address, size_t size) {
    const uintptr_t start = (uintptr_t)address;
    return open->site == number && start >= open->base && start < open->end &&
           size <= open->end - start;
}

static rh_window *open_window(const access *made, uint32_t number, rh_window *slot) {
    const rh_allocation found = rh_memory_find(made->address);
    const rh_own_range own = found.origin == RH_ORIGIN_NONE ? find_own(made) : (rh_own_range){0};
    rh_window chosen;
    rh_check_lock();
    const bool allowed = choose_locked(made, &found, own, &chosen);
    if (allowed) {
        if (slot->site == 0)
            self->used[self->used_count++] = (uint16_t)(slot - self->watch.windows);
        flush(slot);
        *slot = chosen;
        slot->site = number;
    }
    rh_check_unlock();
    return allowed ? slot : NULL;
}

static void note_allocation(const void *base, size_t size) {
    rh_check_lock();
    rh_record_create(&(rh_allocation){.base = (char *)base, .size = size}, NULL);
    rh_check_unlock();
}

static __attribute__((noinline)) bool start_run(rh_window *open, uintptr_t start, uintptr_t end) {
    flush(open);
    open->run_start = start;
    open->run_end = end;
    return true;
}

static inline __attribute__((always_inline)) bool note(rh_window *open, const void *address,
                                                       size_t size) {
    const uintptr_t start = (uintptr_t)address;
    const uintptr_t end = start + size;
    // One comparison for both ends: in a gather, either alone would be mispredicted half the time.
    if (start - open->run_start <= open->run_end - open->run_start) {
        open->run_end = rh_max(open->run_end, end);
        return true;
    }
    if (open->touched == NULL)
        return false;
    return rh_bytes_surely_has(open->touched, start - open->base, size) ||
           start_run(open, start, end);
}

// One site may serve several allocations, and then has a window on each.
static __attribute__((noinline)) bool tell_slowly(const void *address, size_t size,
                                                  rh_access_mode mode, uint32_t number,
                                                  const void *site) {
    if (size == 0)
        return true;
    rh_window *slot = NULL;
    for (size_t i = 0; i < PROBES && (slot == NULL || slot->site != 0); i++) {
        slot = &self->watch.windows[(number + i * PROBE_STEP) % RH_WINDOWS];
        if (shows(slot, number, address, size))
            return note(slot, address, size);
    }
    slot = open_window(&(access){address, size, mode, site}, number, slot);
    return slot == NULL || note(slot, address, size);
}

static bool tell(const void *address, size_t size, rh_access_mode mode, uint32_t number) {
    rh_window *open = &self->watch.windows[number % RH_WINDOWS];
    return shows(open, number, address, size)
               ? note(open, address, size)
               : tell_slowly(address, size, mode, number, __builtin_return_address(0));
}

static rh_watch *enter(rh_watcher *watcher, const rh_block *block, const rh_own_memory *own) {
    rh_check_lock();
    self = spare_workers != NULL ? spare_workers : rh_check_allocate(sizeof *self);
    spare_workers = self->next_spare;
    rh_check_unlock();
    self->strayed = false;
    self->op = ((launch *)watcher)->op;
    self->block = block;
    self->own = *own;
    self->watch.tell = tell;
    return &self->watch;
}

static void leave(void) {
    rh_check_lock();
    while (self->used_count > 0) {
        rh_window *open = &self->watch.windows[self->used[--self->used_count]];
        flush(open);
        *open = (rh_window){0};
    }
    self->next_spare = spare_workers;
    spare_workers = self;
    rh_check_unlock();
    self = NULL;
}

static void finish(rh_watcher *watcher) {
    rh_check_lock();
    rh_analysis_complete(((launch *)watcher)->op);
    rh_check_unlock();
    rh_check_free(watcher);
}

rh_watcher *rh_kernel_watcher_create(rh_op *op) {
    launch *made = rh_check_allocate(sizeof *made);
    *made = (launch){{enter, leave, note_allocation, finish}, op};
    return &made->watcher;
}
