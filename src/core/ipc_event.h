// The state of an event that several processes record and wait for.
//
// A wait for a process that ends before its stream reaches the record does not hang: the host gets
// RH_SYSTEM_ERROR, and a stream logs it and goes on.
#pragma once

#include "core/ipc_board.h"
#include "core/stream.h"

typedef struct rh_shared_event rh_shared_event;

rh_status rh_shared_event_create(rh_shared_event **out);
// `address` may hold any bytes; one of this process's own is RH_BAD_CONTEXT.
rh_status rh_shared_event_open(const rh_board_address *address, rh_shared_event **out);
void rh_shared_event_release(rh_shared_event *event);
rh_board_address rh_shared_event_address(const rh_shared_event *event);

rh_status rh_shared_event_record(rh_shared_event *event, rh_stream *stream);
rh_status rh_shared_event_follow(rh_shared_event *event, rh_stream *stream);
// `device` is the one on which this process records the event.
rh_status rh_shared_event_query(rh_shared_event *event, const rh_device *device);
rh_status rh_shared_event_synchronize(rh_shared_event *event, const rh_device *device);
