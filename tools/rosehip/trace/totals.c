// Adds up a log's time by name.
#include <jansson.h>
#include <stdlib.h>

#include "base/util.h"
#include "common/command.h"
#include "common/values.h"
#include "trace/summary.h"

#define LINES_SHOWN 10

typedef struct {
    entry_name name;
    size_t count;
    uint64_t nanoseconds;
    uint64_t bytes;
} total;

static int longest_first(const void *left, const void *right) {
    const uint64_t a = ((const total *)left)->nanoseconds;
    const uint64_t b = ((const total *)right)->nanoseconds;
    return (a < b) - (a > b);
}

static total *add_up(const rh_trace_log *log, rh_trace_type type, size_t *count) {
    total *totals = NULL;
    json_t *indices = json_object();
    for (size_t i = 0; i < log_count(log); i++) {
        rh_trace_entry entry;
        if (log_read(log, i, &entry) != type)
            continue;
        const entry_name name = log_name(log, type, &entry);
        const json_t *known = json_object_get(indices, name.text);
        const size_t index = known != NULL ? (size_t)json_integer_value(known) : *count;
        if (totals == NULL || index == *count) {
            totals = command_grow(totals, (*count)++, sizeof *totals);
            totals[index].name = name;
            json_object_set_new(indices, name.text, json_integer((json_int_t)index));
        }
        totals[index].count++;
        totals[index].nanoseconds += entry.end - entry.start;
        totals[index].bytes += entry.error == 0 ? entry.bytes : 0;
    }
    json_decref(indices);
    return totals;
}

static void print_table(const rh_trace_log *log, rh_trace_type type, const char *title, FILE *out) {
    size_t count = 0;
    total *totals = add_up(log, type, &count);
    if (totals == NULL)
        return;
    qsort(totals, count, sizeof *totals, longest_first);
    fprintf(out, "\n%9s %9s %9s  %s\n", "count", "ms", "MB", title);
    for (const total *line = totals; line != totals + rh_min(count, LINES_SHOWN); line++)
        fprintf(out, "%9zu %9.3f %9s  %.100s\n", line->count, (double)line->nanoseconds * 1e-6,
                line->bytes > 0 ? format_figure((double)line->bytes * 1e-6).text : "",
                line->name.text);
    if (count > LINES_SHOWN)
        fprintf(out, "%31sand %zu more\n", "", count - LINES_SHOWN);
    free(totals);
}

void summary_print_totals(const rh_trace_log *log, FILE *out) {
    print_table(log, RH_TRACE_CALL, "calls, on the host", out);
    print_table(log, RH_TRACE_WORK, "work, in streams", out);
}
