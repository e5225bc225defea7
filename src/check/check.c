// The observer behind `rosehip check`: it attaches the checker, follows the program's waits, and
// looks for leaks at exit.
#include "check/analysis.h"
#include "check/calls.h"
#include "check/guards.h"
#include "check/host.h"
#include "check/quarantine.h"

#include <pthread.h>

static uint64_t forked_at; // What is older is the parent's to free.

// A host function may tell the rest of the program that its stream has come so far.
typedef struct {
    rh_call call;
    rh_moment moment;
} watched_call;

static void wait_for(rh_moment moment) {
    rh_order_host_waited(&moment);
    rh_moment_release(&moment);
}

static void end_call(watched_call *watched) {
    rh_check_lock();
    rh_guards_count_calls(-1);
    rh_check_unlock();
    rh_check_free(watched);
}

static void run_call(void *argument) {
    watched_call *watched = argument;
    rh_check_lock();
    wait_for(watched->moment);
    rh_guards_settle();
    rh_check_unlock();
    rh_host_enter_call();
    watched->call.run(watched->call.argument);
    rh_host_leave_call();
    end_call(watched);
}

static void watch_call(rh_stream *stream, rh_call *call) {
    watched_call *watched = rh_check_allocate(sizeof *watched);
    *watched = (watched_call){*call, rh_order_mark(stream)};
    *call = (rh_call){run_call, watched, call->outlasts_fault};
    rh_guards_count_calls(1);
}

static void forget_record(rh_event *event) {
    if (event->observed != NULL)
        rh_moment_release(event->observed);
    rh_check_free(event->observed);
    event->observed = NULL;
}

static void note_event(const rh_notice *notice) {
    rh_event *event = notice->event;
    if (notice->topic == RH_NOTICE_EVENT_RECORDED) {
        forget_record(event);
        event->observed = rh_check_allocate(sizeof(rh_moment));
        *(rh_moment *)event->observed = rh_order_mark(notice->stream);
    } else if (notice->topic == RH_NOTICE_EVENT_DESTROYED) {
        forget_record(event);
    } else if (notice->topic == RH_NOTICE_EVENT_FOLLOWED) {
        if (event->shared != NULL)
            rh_order_await(notice->stream);
        else if (event->observed != NULL)
            rh_order_follow(notice->stream, event->observed);
    } else if (event->shared != NULL) {
        rh_order_host_waited_device(NULL);
    } else if (event->observed != NULL) {
        rh_order_host_waited(event->observed);
    }
}

static void follow_stream(rh_stream *later, rh_stream *earlier) {
    rh_moment moment = rh_order_mark(earlier);
    rh_order_follow(later, &moment);
    rh_moment_release(&moment);
}

static void note_unseen_write(const void *address) {
    rh_record *record = rh_record_find(address, 1);
    if (record != NULL)
        record->written_unseen = true;
}

static void note_unseen_free(const void *base) {
    rh_record *record = rh_record_find(base, 1);
    if (record != NULL && record->allocation.base == base &&
        record->allocation.kind != RH_MEM_REGISTERED)
        rh_record_displace(record);
}

static void free_by_reset(rh_record *record, const void *context) {
    const rh_notice *notice = context;
    const rh_allocation *memory = &record->allocation;
    if (record->adopted || record->freed_at != 0 || memory->device != notice->device->ordinal)
        return;
    record->outlived_reset = true;
    if (memory->kind == RH_MEM_DEVICE) {
        rh_stack_capture(&record->freed);
        record->freed_at = rh_order_tick();
    }
}

static void take_notice(const rh_notice *notice) {
    rh_check_lock();
    switch (notice->topic) {
    case RH_NOTICE_STREAM_DONE:
        wait_for(rh_order_end(notice->stream));
        break;
    case RH_NOTICE_DEVICE_DONE:
        rh_order_host_waited_device(notice->device);
        break;
    case RH_NOTICE_DEVICE_RESET:
        rh_records_each(free_by_reset, notice);
        break;
    case RH_NOTICE_STREAM_FOLLOWED:
        follow_stream(notice->stream, notice->other);
        break;
    case RH_NOTICE_WORD_AWAITED:
        rh_order_await(notice->stream);
        break;
    case RH_NOTICE_CALL:
        watch_call(notice->stream, notice->call);
        break;
    case RH_NOTICE_UNSEEN_WRITE:
        note_unseen_write(notice->address);
        break;
    case RH_NOTICE_UNSEEN_FREE:
        note_unseen_free(notice->address);
        break;
    case RH_NOTICE_EVENT_RECORDED:
    case RH_NOTICE_EVENT_FOLLOWED:
    case RH_NOTICE_EVENT_DONE:
    case RH_NOTICE_EVENT_DESTROYED:
        note_event(notice);
        break;
    }
    rh_guards_settle();
    rh_check_unlock();
}

static void ignore_return(const char *call, int error) {
    (void)call, (void)error;
}

static void report_leak(rh_record *record, const void *unused) {
    (void)unused;
    if (record->adopted || record->freed_at != 0 || record->outlived_reset ||
        record->made_at <= forked_at)
        return;
    const bool registered = record->allocation.kind == RH_MEM_REGISTERED;
    if (registered && rh_host_note_unregistered(record))
        return;
    rh_report(&(rh_finding){RH_MISTAKE_LEAK,
                            {UINT64_MAX, record->made_at},
                            .places = {rh_record_place(record)}},
              "%s is never %s", rh_record_describe(record, false).text,
              registered ? "unregistered" : "freed");
}

// This comes after the program's exit handlers and destructors. After a fault no free succeeds.
__attribute__((destructor)) static void finish(void) {
    if (rh_checker_log == NULL)
        return;
    const bool can_free = rh_fault() == RH_OK;
    rh_check_lock();
    rh_analysis_finish();
    if (can_free)
        rh_records_each(report_leak, NULL);
    rh_check_unlock();
}

static void start_child(void) {
    forked_at = rh_order_now();
    rh_check_unlock();
}

__attribute__((constructor)) static void attach(void) {
    static const rh_observer checker = {rh_calls_begin, rh_calls_end,          ignore_return,
                                        take_notice,    rh_quarantine_release, .strict = true};
    rh_checker_log = rh_observer_map_log(RH_CHECK_VARIABLE, sizeof *rh_checker_log);
    if (rh_checker_log == NULL)
        return;
    rh_checker_log->processes++;
    rh_stack first;
    rh_stack_capture(&first); // The first one loads the unwinder, which no lock should wait for.
    pthread_atfork(rh_check_lock, rh_check_unlock, start_child);
    rh_host_attach();
    rh_observing = &checker;
}
