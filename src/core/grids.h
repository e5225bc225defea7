// Launches that have a grid on each of several devices.
#pragma once

#include "core/launch.h"

typedef struct {
    rh_stream *stream;
    const void *key;
    rh_launch_shape shape;
    void *const *arguments;
} rh_grid;

// When each of the streams waits for all the others.
typedef enum { RH_JOIN_BEFORE = 1 << 0, RH_JOIN_AFTER = 1 << 1 } rh_joins;

// rh_kernel_launch, or what the caller wraps around it.
typedef rh_status rh_launcher(rh_stream *stream, const void *key, rh_launch_shape *shape,
                              void *const *arguments);

// The grids are all cooperative, and then form one group, or none is. If any is refused, none
// starts. Two on one device are RH_BAD_DEVICE.
rh_status rh_grids_launch(rh_grid *grids, int count, rh_joins joins, rh_launcher *launch);
