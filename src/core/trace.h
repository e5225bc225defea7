// What the two halves of the tracer share.
#pragma once

#include "core/observer.h"

void rh_trace_write(rh_trace_type type, const rh_trace_entry *entry);

// Work between two events of its stream. Tracing fails no call: without memory or events, `begin`
// gives NULL, which `end` accepts.
typedef struct rh_span rh_span;

rh_span *rh_span_begin(rh_stream *stream, const rh_trace_entry *entry);
// Takes the span, and writes it to the log once its work has run.
void rh_span_end(rh_span *span, rh_stream *stream, bool submitted);
// Writes the spans whose work has run. It never waits for a device.
void rh_spans_collect(void);
