#include "check/records.h"

#include "alloc/intervals.h"
#include "check/guards.h"
#include "core/memory.h"

#include <stdio.h>

static rh_intervals by_address;
static rh_link current = RH_LIST_INIT(current);
static rh_link displaced = RH_LIST_INIT(displaced); // Work that is still queued may mean these.

rh_record *rh_record_find(const void *base, size_t size) {
    return (rh_record *)rh_intervals_find(&by_address, base, size);
}

void rh_record_displace(rh_record *record) {
    rh_guards_drop(record);
    rh_intervals_remove(&by_address, &record->allocation);
    record->displaced_at = rh_order_now();
    rh_list_remove(&record->link);
    rh_list_append(&displaced, &record->link);
}

rh_record *rh_records_take_displaced(uint64_t time) {
    rh_record *oldest = RH_CONTAINER(displaced.next, rh_record, link);
    if (rh_list_empty(&displaced) || oldest->displaced_at >= time)
        return NULL;
    rh_list_remove(&oldest->link);
    return oldest;
}

rh_record *rh_record_create(const rh_allocation *allocation, const rh_stack *stack) {
    for (rh_record *old; (old = rh_record_find(allocation->base, allocation->size)) != NULL;)
        rh_record_displace(old);
    rh_record *record = rh_check_allocate(sizeof *record);
    *record = (rh_record){
        .allocation = *allocation,
        .adopted = stack == NULL,
        .written_unseen = stack == NULL,
        .open_touches = RH_LIST_INIT(record->open_touches),
        .trails = RH_LIST_INIT(record->trails),
        .guards = {RH_LIST_INIT(record->guards[0]), RH_LIST_INIT(record->guards[1])},
        .unmarked = RH_LIST_INIT(record->unmarked),
        .mark_end = allocation->base + allocation->size,
    };
    if (stack != NULL) {
        record->made = *stack;
        record->made_at = rh_order_tick();
    }
    if (rh_intervals_insert(&by_address, &record->allocation) != RH_OK)
        rh_check_run_out();
    rh_list_append(&current, &record->link);
    return record;
}

rh_record *rh_record_near(const void *address, size_t reach) {
    const uintptr_t at = (uintptr_t)address;
    rh_record *found = NULL;
    for (size_t distance = 1; found == NULL && distance <= rh_min(reach, at); distance *= 2)
        if ((found = rh_record_find((void *)(at - distance), distance)) == NULL)
            found = rh_record_find(address, distance + 1);
    return found;
}

static rh_record *find_displaced(const void *address, uint64_t time) {
    RH_LIST_EACH (link, &displaced) {
        rh_record *record = RH_CONTAINER(link, rh_record, link);
        if (!record->adopted && record->made_at < time && time <= record->displaced_at &&
            (record->freed_at == 0 || time < record->freed_at) &&
            rh_allocation_holds(&record->allocation, address, 1))
            return record;
    }
    return NULL;
}

rh_record *rh_record_resolve(const void *address, const rh_allocation *found, uint64_t time) {
    rh_record *record = rh_record_find(address, 1);
    const bool was_live = record != NULL && !record->adopted && record->made_at < time &&
                          (record->freed_at == 0 || time < record->freed_at);
    rh_record *earlier = was_live ? record : NULL;
    if (earlier == NULL && time <= rh_order_now())
        earlier = find_displaced(address, time);
    if (earlier != NULL)
        return earlier;
    if (rh_allocation_live(found) && (record == NULL || record->allocation.id != found->id))
        return rh_record_create(found, NULL);
    const bool gone = record != NULL && record->adopted && !rh_allocation_live(found) &&
                      record->allocation.origin != RH_ORIGIN_NONE;
    return gone ? NULL : record;
}

void rh_records_each(void (*visit)(rh_record *record, const void *context), const void *context) {
    RH_LIST_EACH (link, &current)
        visit(RH_CONTAINER(link, rh_record, link), context);
}

rh_record_name rh_record_describe(const rh_record *record, bool freed) {
    static const char *const kinds[] = {[RH_MEM_PAGEABLE] = "kernel's allocation",
                                        [RH_MEM_PINNED] = "pinned allocation",
                                        [RH_MEM_REGISTERED] = "registered range",
                                        [RH_MEM_MANAGED] = "managed allocation",
                                        [RH_MEM_DEVICE] = "device allocation"};
    const rh_allocation *memory = &record->allocation;
    rh_record_name name;
    snprintf(name.text, sizeof name.text, "a %s%s of %zu byte%s", freed ? "freed " : "",
             memory->origin == RH_ORIGIN_VARIABLE ? "variable" : kinds[memory->kind], memory->size,
             rh_plural(memory->size));
    return name;
}

rh_place rh_record_place(const rh_record *record) {
    const bool registered = record->allocation.kind == RH_MEM_REGISTERED;
    return (rh_place){registered ? "registered" : "allocated", .stack = &record->made};
}

void rh_record_report_stray(const rh_record *record, bool freed, rh_finding *finding,
                            const char *action, const void *address, size_t size) {
    finding->mistake = freed ? RH_MISTAKE_USE_AFTER_FREE : RH_MISTAKE_OUT_OF_BOUNDS;
    finding->places[2] = rh_record_place(record);
    finding->places[3] = (rh_place){"freed", .stack = freed ? &record->freed : NULL};
    rh_report(finding, "%s %zu byte%s at offset %td of %s", action, size, rh_plural(size),
              rh_record_offset(record, address), rh_record_describe(record, freed).text);
}
