#include "check/guards.h"

#include "base/poison.h"
#include "check/host.h"

#include <string.h>

typedef struct rh_guard {
    rh_op *op;
    rh_record *record;
    rh_footprint bytes;
    bool source;
    bool hashed;
    uint64_t hash;
    rh_link link; // In its record.
} rh_guard;

// Records whose guards may have lost their poison to one that overlapped them.
static rh_link unmarked = RH_LIST_INIT(unmarked);
static int queued_calls;

void rh_guards_count_calls(int change) {
    queued_calls += change;
}

static uint64_t mix(uint64_t hash, const char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return rh_check_mix(hash, word);
}

// Several chains, so that the multiplications overlap.
static uint64_t hash_of(const rh_guard *guard) {
    const char *base = guard->record->allocation.base;
    uint64_t chains[4] = {0};
    RH_EACH_RUN (row, &guard->bytes) {
        size_t at = row.start;
        while (row.end - at >= sizeof chains)
            for (size_t i = 0; i < RH_COUNT(chains); i++, at += sizeof chains[i])
                chains[i] = mix(chains[i], base + at, sizeof chains[i]);
        for (; at < row.end; at++)
            chains[0] = mix(chains[0], base + at, 1);
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < RH_COUNT(chains); i++)
        hash = rh_check_mix(hash, chains[i]);
    return hash;
}

// Whether only the host can have changed the source since the copy was queued.
static bool host_alone_writes(const rh_guard *guard) {
    const rh_record *record = guard->record;
    return !record->given_to_kernel && !record->written_unseen &&
           record->overwritten_at < guard->op->moment.time;
}

// Whole granules: the guards themselves tell a neighbour's access from a wrong one.
static void mark(const rh_guard *guard, void (*change)(const void *base, size_t size)) {
    const uintptr_t base = (uintptr_t)guard->record->allocation.base;
    const uintptr_t start = rh_round_down(base + guard->bytes.bounds.start, RH_POISON_GRANULE);
    const uintptr_t end = rh_min(rh_round_up(base + guard->bytes.bounds.end, RH_POISON_GRANULE),
                                 (uintptr_t)guard->record->mark_end);
    if (rh_host_is_watched())
        change((const void *)start, end - start);
}

static void mark_all(const rh_record *record, void (*change)(const void *base, size_t size)) {
    for (size_t i = 0; i < RH_COUNT(record->guards); i++)
        RH_LIST_EACH (link, &record->guards[i])
            mark(RH_CONTAINER(link, rh_guard, link), change);
}

static void destroy(rh_guard *guard) {
    mark(guard, rh_unpoison);
    guard->op->guards[guard->source] = NULL;
    rh_list_remove(&guard->link);
    rh_check_free(guard);
}

static void compare_hashes(const rh_guard *guard) {
    const rh_allocation *memory = &guard->record->allocation;
    if (!guard->hashed || !host_alone_writes(guard) || !rh_host_maps(memory->base, memory->size) ||
        hash_of(guard) == guard->hash)
        return;
    const rh_finding finding = {
        .mistake = RH_MISTAKE_MISSING_WAIT,
        .rank = {guard->op->moment.time, 0},
        .places = {{"queued", .stack = &guard->op->stack}, rh_record_place(guard->record)}};
    rh_report(&finding,
              "the host changed the source of an asynchronous copy, in %s, before it waited for "
              "that copy",
              rh_record_describe(guard->record, false).text);
}

static void end_guards(rh_op *op) {
    for (size_t i = 0; i < RH_COUNT(op->guards); i++) {
        rh_guard *guard = op->guards[i];
        if (guard == NULL)
            continue;
        compare_hashes(guard);
        if (rh_host_is_watched() && rh_list_empty(&guard->record->unmarked))
            rh_list_append(&unmarked, &guard->record->unmarked);
        destroy(guard);
    }
}

void rh_guard_create(rh_op *op, rh_record *record, rh_footprint bytes, bool source) {
    const rh_mem_kind kind = record->allocation.kind;
    const bool on_host = kind == RH_MEM_MANAGED
                             ? rh_device_at(record->allocation.device)->backend->is_host
                             : kind != RH_MEM_DEVICE;
    if (record->adopted || op->by_memory || !on_host)
        return;
    rh_guard *guard = op->guards[source] = rh_check_allocate(sizeof *guard);
    *guard = (rh_guard){op, record, bytes, .source = source};
    op->waited = end_guards;
    rh_list_append(&record->guards[source], &guard->link);
    mark(guard, rh_poison);
    guard->hashed = source && !rh_host_is_watched() && queued_calls == 0 &&
                    rh_list_empty(&record->guards[false]) && host_alone_writes(guard);
    if (guard->hashed)
        guard->hash = hash_of(guard);
}

void rh_guards_settle(void) {
    RH_LIST_EACH (link, &unmarked) {
        mark_all(RH_CONTAINER(link, rh_record, unmarked), rh_poison);
        rh_list_remove(link);
    }
}

void rh_guards_lift(rh_record *record) {
    mark_all(record, rh_unpoison);
}

void rh_guards_drop(rh_record *record) {
    for (size_t i = 0; i < RH_COUNT(record->guards); i++)
        RH_LIST_EACH (link, &record->guards[i])
            destroy(RH_CONTAINER(link, rh_guard, link));
}

static const rh_guard *find(const rh_link *guards, const rh_footprint *bytes) {
    RH_LIST_EACH (link, guards) {
        const rh_guard *guard = RH_CONTAINER(link, rh_guard, link);
        const rh_run common = rh_footprint_common(&guard->bytes, bytes);
        if (common.start < common.end)
            return guard;
    }
    return NULL;
}

void rh_guards_check(const rh_record *record, const void *address, size_t size, bool writes,
                     rh_place place) {
    const ptrdiff_t offset = rh_record_offset(record, address);
    const size_t before = offset < 0 ? (size_t)-offset : 0;
    if (size <= before)
        return;
    const rh_footprint bytes = rh_footprint_linear((size_t)offset + before, size - before);
    const rh_guard *guard = find(&record->guards[false], &bytes);
    if (guard == NULL && writes)
        guard = find(&record->guards[true], &bytes);
    if (guard == NULL)
        return;
    const rh_finding finding = {
        .mistake = RH_MISTAKE_MISSING_WAIT,
        .rank = rh_order_rank(),
        .places = {place, {"queued", .stack = &guard->op->stack}, rh_record_place(record)}};
    rh_report(&finding,
              "the host %s the %s of an asynchronous %s, at offset %td of %s, before it has "
              "waited for that %s",
              writes ? "changes" : "reads", guard->source ? "source" : "destination",
              guard->op->name, offset, rh_record_describe(record, false).text, guard->op->name);
}
