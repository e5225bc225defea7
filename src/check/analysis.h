// Finds races between streams, and downloads of bytes that nothing wrote.
//
// A kernel's touches are known only once it has run. Ops wait here for all earlier ones, and are
// judged in the order of their calls, so the findings do not depend on which finished first.
#pragma once

#include "check/footprint.h"
#include "check/order.h"
#include "check/records.h"
#include "kernel/cpu_code.h"

// What one op, or one instruction of a kernel, does to one allocation.
typedef struct {
    rh_op *op;
    rh_record *record;
    rh_access_mode mode;
    const void *site; // NULL but for a kernel's.
    rh_footprint bytes;
    rh_link in_op;
    rh_link link; // Among its record's open touches; once judged, in a trail.
} rh_touch;

// Takes the caller's reference, which lasts until the op is complete. Ops come in order of time.
void rh_analysis_begin(rh_op *op);
// A copy adds its source, and then its destination.
rh_touch *rh_touch_create(rh_op *op, rh_record *record, rh_access_mode mode, rh_footprint bytes);
// A kernel's touch for this instruction, which starts empty.
rh_touch *rh_touch_at_site(rh_op *op, rh_record *record, rh_access_mode mode, const void *site);
void rh_analysis_complete(rh_op *op);

// Drops what is known of a record that was freed, unless queued work needs it.
void rh_analysis_forget(rh_record *record);
// At exit: judges the ops behind a kernel that never ended.
void rh_analysis_finish(void);
