#include "check/host.h"

#include "base/host_hooks.h"
#include "base/poison.h"
#include "check/guards.h"
#include "check/kernels.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sanitizer/allocator_interface.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma weak __asan_get_alloc_stack
#pragma weak __asan_get_report_access_type
#pragma weak __asan_get_report_address
#pragma weak __asan_get_report_description
#pragma weak __asan_region_is_poisoned
#pragma weak __asan_set_error_report_callback
#pragma weak __sanitizer_get_allocated_size
#pragma weak __sanitizer_get_ownership
#pragma weak __sanitizer_install_malloc_and_free_hooks
#pragma weak __sanitizer_set_report_fd

const rh_host_hooks *rh_checker_hooks;

static atomic_size_t registrations; // Lets most programs' frees skip the lock.
static atomic_bool watched;
static _Thread_local bool in_call;
// While the sanitizer prints a report that the checker has explained. It prints one at a time.
static int discard = -1;

static void on_announce(void) {
    watched = true;
    rh_checker_log->watched_processes++;
}

bool rh_host_is_watched(void) {
    return watched;
}

void rh_host_enter_call(void) {
    in_call = true;
}

void rh_host_leave_call(void) {
    in_call = false;
}

const void *rh_host_first_poisoned(const void *base, size_t size) {
    return rh_poison_works() ? __asan_region_is_poisoned((void *)base, size) : NULL;
}

bool rh_host_maps(const void *base, size_t size) {
    const size_t head = (uintptr_t)base % RH_PAGE_BYTES;
    return msync((void *)((uintptr_t)base - head), head + size, MS_ASYNC) == 0;
}

void rh_host_find_malloc(const void *address, rh_stack *out) {
    int thread;
    out->count =
        (int)__asan_get_alloc_stack((void *)address, out->frames, RH_STACK_FRAMES, &thread);
}

static void report_device_access(const rh_record *record, const void *address, size_t size,
                                 const char *action, rh_place place) {
    const rh_finding finding = {RH_MISTAKE_HOST_ACCESS, rh_order_rank(),
                                .places = {place, rh_record_place(record)}};
    rh_report(&finding, "%s %zu byte%s at offset %td of %s, which only kernels and copies reach",
              action, size, rh_plural(size), rh_record_offset(record, address),
              rh_record_describe(record, false).text);
}

// A guard's poison reaches to the edges of its granules, and so beyond a registered range.
static rh_record *registration_around(const void *poisoned) {
    const uintptr_t granule = rh_round_down((uintptr_t)poisoned, RH_POISON_GRANULE);
    rh_record *record = rh_record_find((const void *)granule, RH_POISON_GRANULE);
    const bool marked = record != NULL && record->allocation.kind == RH_MEM_REGISTERED &&
                        (uintptr_t)poisoned < (uintptr_t)record->mark_end;
    return marked ? record : NULL;
}

static rh_record *heap_record_around(const void *poisoned) {
    rh_record *record = rh_record_find(poisoned, 1);
    if (record == NULL)
        record = rh_record_near(poisoned, RH_PAGE_BYTES);
    return record != NULL && !record->adopted ? record : NULL;
}

static void judge(const rh_record *record, const void *address, size_t size, bool writes,
                  rh_place place) {
    const rh_allocation *memory = &record->allocation;
    const char *action = writes ? "the host writes" : "the host reads";
    const bool inside =
        memory->kind == RH_MEM_REGISTERED || rh_allocation_holds(memory, address, size);
    if (record->freed_at != 0 || !inside)
        rh_record_report_stray(record, record->freed_at != 0,
                               &(rh_finding){.rank = rh_order_rank(), .places = {place}}, action,
                               address, size);
    else if (memory->kind == RH_MEM_DEVICE)
        report_device_access(record, address, size, action, place);
    else if (!in_call)
        rh_guards_check(record, address, size, writes, place);
}

// `once` lifts the guards that it meets, for a caller that is too slow to come often.
static bool explain(const void *address, size_t size, bool writes, rh_place place, bool once) {
    const void *poisoned = rh_host_first_poisoned(address, size);
    if (poisoned == NULL) // Another thread has waited meanwhile.
        return true;
    const rh_origin origin = rh_memory_find(poisoned).origin;
    const bool in_heap =
        origin == RH_ORIGIN_FREED || origin == RH_ORIGIN_HEAP || origin == RH_ORIGIN_POOL;
    rh_check_lock();
    rh_record *record = in_heap ? heap_record_around(poisoned) : registration_around(poisoned);
    if (record != NULL && !rh_kernel_is_running()) // Its printf reads strings with the C library.
        judge(record, address, size, writes, place);
    if (record != NULL && once)
        rh_guards_lift(record);
    rh_check_unlock();
    return record != NULL;
}

static bool on_access(const void *address, size_t size, bool writes, const void *site) {
    const int error = errno;
    const bool explained =
        explain(address, size, writes, (rh_place){"accessed", .site = site, .here = true}, false);
    errno = error;
    return explained;
}

static void report_error(const rh_stack *stack) {
    const rh_finding finding = {RH_MISTAKE_SANITIZER, rh_order_rank(),
                                .places = {{"accessed", .stack = stack}}};
    if (!rh_kernel_has_strayed())
        rh_report(&finding, "AddressSanitizer stopped %s for %s; its own report says more",
                  rh_kernel_is_running() ? "a kernel" : "the host",
                  __asan_get_report_description());
}

// The checker's poison leads to a report of the sanitizer's when the C library meets it.
static bool explain_error(const rh_stack *stack) {
    const void *address = __asan_get_report_address();
    return watched && address != NULL && rh_host_first_poisoned(address, 1) != NULL &&
           explain(address, 1, __asan_get_report_access_type(),
                   (rh_place){"accessed", .stack = stack}, true);
}

static void on_error(void) {
    rh_stack stack;
    rh_stack_capture(&stack);
    if (rh_check_holds_lock() || !explain_error(&stack))
        return;
    discard = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (discard >= 0)
        __sanitizer_set_report_fd((void *)(intptr_t)discard);
}

// The tool has told the sanitizer to go on after a report, which is right only for the checker's.
static void after_error(const char *text) {
    (void)text;
    if (discard >= 0) {
        __sanitizer_set_report_fd((void *)STDERR_FILENO);
        close(discard);
        discard = -1;
        return;
    }
    if (!rh_check_holds_lock()) {
        rh_stack stack;
        rh_stack_capture(&stack);
        if (explain_error(&stack)) // A sanitizer that is a shared library never calls on_error.
            return;
        rh_check_lock();
        report_error(&stack);
    }
    _exit(EXIT_FAILURE);
}

void rh_host_note_registered(rh_record *record) {
    const char *end = record->mark_end;
    const size_t rest = rh_round_up((uintptr_t)end, RH_POISON_GRANULE) - (uintptr_t)end;
    const char *poisoned = rh_host_first_poisoned(end, rest);
    record->mark_end += poisoned != NULL ? (size_t)(poisoned - end) : rest;
    registrations++;
}

static void end_registration(rh_record *record) {
    rh_record_displace(record);
    registrations--;
}

static void report_freed(const rh_record *record, const rh_stack *freed) {
    const rh_finding finding = {RH_MISTAKE_FREED_WHILE_REGISTERED, rh_order_rank(),
                                .places = {{"freed", .stack = freed}, rh_record_place(record)},
                                .extra_keys = 1};
    rh_report(&finding, "the memory of %s is freed while it is still registered",
              rh_record_describe(record, false).text);
}

bool rh_host_note_unregistered(rh_record *record) {
    const bool gone = !rh_host_maps(record->allocation.base, record->allocation.size);
    if (gone)
        report_freed(record, NULL);
    end_registration(record);
    return gone;
}

static void on_unmap(const void *base, size_t size) {
    if (registrations == 0 || size == 0 || rh_check_holds_lock())
        return;
    rh_check_lock();
    // Other records here are stale, or of a kernel's malloc.
    for (rh_record *record; (record = rh_record_find(base, size)) != NULL;) {
        if (record->allocation.kind != RH_MEM_REGISTERED || record->adopted) {
            rh_record_displace(record);
            continue;
        }
        rh_stack stack;
        rh_stack_capture(&stack);
        report_freed(record, &stack);
        end_registration(record);
    }
    rh_check_unlock();
}

static void on_malloc(const volatile void *base, size_t size) {
    (void)base, (void)size;
}

static void on_free(const volatile void *base) {
    if (registrations > 0 && __sanitizer_get_ownership(base))
        on_unmap((const void *)base, __sanitizer_get_allocated_size(base));
}

void rh_host_attach(void) {
    static const rh_host_hooks hooks = {on_announce, on_access, on_error, on_unmap};
    if (!rh_poison_works())
        return;
    __asan_set_error_report_callback(after_error);
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
    rh_checker_hooks = &hooks;
}
