// Writes a track for each thread and for each stream, with an arrow from a call to its work.
#include "trace/chrome.h"

#include <inttypes.h>
#include <jansson.h>

#include "base/util.h"

// Streams pose as threads, with ids above any that Linux gives out.
#define FIRST_STREAM_TRACK ((json_int_t)1 << 23)

typedef struct {
    const rh_trace_log *log;
    FILE *file;
    uint64_t origin;
    json_t *stream_ends; // When the latest work of each stream ended.
    const char *separator;
} writer;

static void emit(writer *self, json_t *event, const rh_trace_entry *entry, json_int_t track) {
    json_object_set_new(event, "pid", json_integer(entry->process));
    json_object_set_new(event, "tid", json_integer(track));
    fputs(self->separator, self->file);
    self->separator = ",\n";
    json_dumpf(event, self->file, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

static double microseconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e3;
}

static json_t *details_of(const rh_trace_entry *entry) {
    json_t *details = json_object();
    if (entry->bytes > 0)
        json_object_set_new(details, "bytes", json_integer((json_int_t)entry->bytes));
    if (entry->act == RH_ACT_COPY)
        json_object_set_new(details, "from", json_string(log_memory_name(entry->from)));
    if (entry->bytes > 0)
        json_object_set_new(details, entry->act == RH_ACT_COPY ? "to" : "memory",
                            json_string(log_memory_name(entry->to)));
    if (entry->has_stream)
        json_object_set_new(details, "stream", json_integer((json_int_t)entry->stream));
    if (entry->error != 0)
        json_object_set_new(details, "error", json_integer(entry->error));
    return details;
}

// Names the track on first use, and keeps its slices apart, which rounding could make overlap.
static void place_on_stream(writer *self, rh_trace_entry *work, json_int_t track) {
    char text[64];
    snprintf(text, sizeof text, "%d %" PRIu64, work->process, work->stream);
    const json_t *previous_end = json_object_get(self->stream_ends, text);
    const bool is_new = previous_end == NULL;
    work->start = rh_max(work->start, (uint64_t)json_integer_value(previous_end));
    work->end = rh_max(work->end, work->start);
    json_object_set_new(self->stream_ends, text, json_integer((json_int_t)work->end));
    snprintf(text, sizeof text, "device %d, stream %" PRIu64 "%s", work->device, work->stream,
             work->null_stream ? " (null)" : "");
    if (is_new)
        emit(self,
             json_pack("{ss ss s{ss}}", "ph", "M", "name", "thread_name", "args", "name", text),
             work, track);
}

static const char *category_of(rh_trace_type type, const rh_trace_entry *entry) {
    if (type == RH_TRACE_CALL)
        return "call";
    if (entry->act == RH_ACT_LAUNCH)
        return "kernel";
    return entry->act == RH_ACT_COPY ? "copy" : "fill";
}

static void write_entry(writer *self, rh_trace_type type, rh_trace_entry *entry) {
    json_int_t track = entry->thread;
    if (type == RH_TRACE_WORK) {
        track = FIRST_STREAM_TRACK + (json_int_t)(entry->stream % (UINT32_MAX / 4));
        place_on_stream(self, entry, track);
    }
    json_t *event = json_pack("{ss ss ss sf sf so}", "ph", "X", "cat", category_of(type, entry),
                              "name", log_name(self->log, type, entry).text, "ts",
                              microseconds(entry->start - self->origin), "dur",
                              microseconds(entry->end - entry->start), "args", details_of(entry));
    if (entry->link != 0 && entry->error == 0) {
        json_object_set_new(event, "bind_id",
                            json_sprintf("0x%x%08x", (unsigned)entry->process, entry->link));
        json_object_set_new(event, type == RH_TRACE_CALL ? "flow_out" : "flow_in", json_true());
    }
    emit(self, event, entry, track);
}

void chrome_write(const rh_trace_log *log, uint64_t origin, FILE *file) {
    writer self = {log, file, origin, json_object(), ""};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", file);
    for (size_t i = 0; i < log_count(log); i++) {
        rh_trace_entry entry;
        const rh_trace_type type = log_read(log, i, &entry);
        if (type != RH_TRACE_UNWRITTEN)
            write_entry(&self, type, &entry);
    }
    fputs("\n]}\n", file);
    json_decref(self.stream_ends);
}
