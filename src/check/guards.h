// Guards the host memory of an asynchronous copy or fill until the host has waited for it.
//
// Where the host is watched, the bytes are poisoned, which leads the guilty line to the checker. In
// any other program a source is hashed at both ends.
#pragma once

#include "check/footprint.h"
#include "check/order.h"
#include "check/records.h"

// Does nothing for memory that may lie on a GPU.
void rh_guard_create(rh_op *op, rh_record *record, rh_footprint bytes, bool source);
// Comes after each of the host's waits.
void rh_guards_settle(void);
// Comes before the record is freed.
void rh_guards_drop(rh_record *record);
// Takes the poison off its guards, so that they see no more accesses.
void rh_guards_lift(rh_record *record);

// Host functions fill and read buffers in their stream's order. This counts the queued ones.
void rh_guards_count_calls(int change);

// Reports the host's access if a guard forbids it.
void rh_guards_check(const rh_record *record, const void *address, size_t size, bool writes,
                     rh_place place);
