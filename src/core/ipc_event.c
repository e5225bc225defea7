#include "core/ipc_event.h"

#include "base/bell.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/wait.h"
#include "core/state.h"

#include <stdlib.h>
#include <unistd.h>

// Records on different streams are reached in any order, so each has a slot while it is pending.
#define SLOT_COUNT 256
// A slot holds its recorder's process and descriptor, by which waiters tell that it lives, above a
// serial number. One word holds all three, so a process that is killed leaves none half written.
#define SERIAL_BITS 18
#define DESCRIPTOR_BITS 24
#define SERIAL_MASK ((UINT64_C(1) << SERIAL_BITS) - 1)
#define DESCRIPTOR_MASK ((UINT64_C(1) << DESCRIPTOR_BITS) - 1)

#define SPIN (50 * RH_MICROSECOND)
#define LIFE_CHECK_PERIOD (50 * RH_MILLISECOND)

typedef struct {
    _Atomic uint64_t serial;
    _Atomic uint64_t latest; // The latest record's slot, above its serial number.
    rh_bell bell;
    _Atomic uint64_t slots[SLOT_COUNT]; // 0 when free.
} event_page;

struct rh_shared_event {
    rh_board board;
    atomic_uint references; // Queued calls hold one, so a recorder's descriptor stays open.
};

// One record, which is pending while its slot holds `word`.
typedef struct {
    rh_shared_event *event;
    _Atomic uint64_t *slot;
    uint64_t word; // 0 for none.
} record;

static event_page *page_of(const rh_shared_event *event) {
    return event->board.page;
}

static rh_status wrap(rh_board *board, rh_shared_event **out) {
    if ((*out = malloc(sizeof **out)) == NULL) {
        rh_board_close(board);
        return rh_out_of_records();
    }
    **out = (rh_shared_event){*board, 1};
    return RH_OK;
}

rh_status rh_shared_event_create(rh_shared_event **out) {
    rh_board board;
    RH_TRY(rh_board_create(RH_BOARD_EVENT, 0, &board));
    return wrap(&board, out);
}

rh_status rh_shared_event_open(const rh_board_address *address, rh_shared_event **out) {
    if (address->process == getpid() && rh_board_is_held(RH_BOARD_EVENT, address))
        return rh_fail(RH_BAD_CONTEXT, "the handle is this process's own");
    rh_board board;
    RH_TRY(rh_board_open(RH_BOARD_EVENT, address, &board));
    return wrap(&board, out);
}

void rh_shared_event_release(rh_shared_event *event) {
    if (--event->references > 0)
        return;
    rh_board_close(&event->board);
    free(event);
}

rh_board_address rh_shared_event_address(const rh_shared_event *event) {
    return rh_board_address_of(&event->board);
}

static record latest_record(rh_shared_event *event) {
    event_page *page = page_of(event);
    const uint64_t latest = page->latest;
    _Atomic uint64_t *slot = &page->slots[(latest >> SERIAL_BITS) % SLOT_COUNT];
    const uint64_t word = *slot;
    return (record){event, slot, ((word ^ latest) & SERIAL_MASK) == 0 ? word : 0};
}

static bool is_pending(const record *point) {
    return point->word != 0 && *point->slot == point->word;
}

// After a fault this process's own records are never reached. A GPU tells of one only when it is
// asked about its work, which a host function must not do: there `device` is NULL.
static rh_status poll_record(const record *point, const rh_device *device) {
    if (!is_pending(point))
        return RH_OK;
    if (device != NULL)
        (void)rh_lanes_stalling(rh_device_lanes(device));
    RH_TRY(rh_fault());
    const rh_board_address recorder = {(int32_t)(point->word >> (SERIAL_BITS + DESCRIPTOR_BITS)),
                                       (int32_t)(point->word >> SERIAL_BITS & DESCRIPTOR_MASK),
                                       point->event->board.serial};
    if (rh_board_is_held(RH_BOARD_EVENT, &recorder))
        return RH_NOT_READY;
    if (!is_pending(point)) // It was reached first.
        return RH_OK;
    return rh_fail(RH_SYSTEM_ERROR, "process %d ended before it reached the event",
                   recorder.process);
}

static rh_status wait_for(const record *point, const rh_device *device) {
    rh_spin spin = {.nanoseconds = SPIN};
    while (is_pending(point) && rh_spin_again(&spin)) {
    }
    rh_bell *bell = &page_of(point->event)->bell;
    while (is_pending(point)) {
        const uint32_t ticket = rh_bell_listen(bell);
        const rh_status status = poll_record(point, device);
        if (status != RH_NOT_READY)
            return status;
        rh_bell_sleep(bell, ticket, LIFE_CHECK_PERIOD);
    }
    return RH_OK;
}

static void end_record(const record *point) {
    uint64_t expected = point->word;
    atomic_compare_exchange_strong(point->slot, &expected, 0);
    rh_bell_ring(&page_of(point->event)->bell);
}

// With every slot pending, it waits for the oldest.
static record begin_record(rh_shared_event *event, const rh_device *device) {
    event_page *page = page_of(event);
    const rh_board_address own = rh_board_address_of(&event->board);
    const uint64_t serial = ++page->serial & SERIAL_MASK;
    const uint64_t word = ((uint64_t)own.process << DESCRIPTOR_BITS | (uint64_t)own.descriptor)
                              << SERIAL_BITS |
                          serial;
    for (uint64_t tries = 0;; tries++) {
        record holder = {event, &page->slots[(serial + tries) % SLOT_COUNT], 0};
        if (atomic_compare_exchange_strong(holder.slot, &holder.word, word))
            return (record){event, holder.slot, word};
        if (tries % SLOT_COUNT == 0 && tries > 0 && wait_for(&holder, device) != RH_OK)
            end_record(&holder);
    }
}

static void drop(record *point) {
    rh_shared_event_release(point->event);
    free(point);
}

static void reach_in_stream(void *point) {
    end_record(point);
    drop(point);
}

static void wait_in_stream(void *point) {
    if (wait_for(point, NULL) != RH_OK)
        rh_log(RH_LOG_ERROR, "a stream stops waiting: %s", rh_failure_text());
    drop(point);
}

static rh_status enqueue(rh_stream *stream, void (*run)(void *), record point) {
    record *queued = malloc(sizeof *queued);
    if (queued == NULL)
        return rh_out_of_records();
    *queued = point;
    point.event->references++;
    const rh_status status = rh_stream_call(stream, (rh_call){.run = run, .argument = queued});
    if (status != RH_OK)
        drop(queued);
    return status;
}

rh_status rh_shared_event_record(rh_shared_event *event, rh_stream *stream) {
    event_page *page = page_of(event);
    const record point = begin_record(event, stream->device);
    const rh_status status = enqueue(stream, reach_in_stream, point);
    if (status == RH_OK)
        page->latest =
            (uint64_t)(point.slot - page->slots) << SERIAL_BITS | (point.word & SERIAL_MASK);
    else
        end_record(&point);
    return status;
}

rh_status rh_shared_event_follow(rh_shared_event *event, rh_stream *stream) {
    const record point = latest_record(event);
    const rh_status status = poll_record(&point, NULL);
    return status == RH_NOT_READY ? enqueue(stream, wait_in_stream, point) : status;
}

rh_status rh_shared_event_query(rh_shared_event *event, const rh_device *device) {
    const record point = latest_record(event);
    return poll_record(&point, device);
}

rh_status rh_shared_event_synchronize(rh_shared_event *event, const rh_device *device) {
    const record point = latest_record(event);
    return wait_for(&point, device);
}
