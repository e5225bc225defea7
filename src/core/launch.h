// Launches kernels, and says what they need.
#pragma once

#include "core/modules.h"
#include "core/stream.h"

// `arguments` has a pointer for each parameter, and may be NULL when there is none.
// A size of 0, or a block or grid beyond the device's limits, is RH_BAD_LAUNCH_SHAPE; a block
// beyond the kernel's own is RH_LAUNCH_TOO_LARGE; too much shared memory is RH_BAD_ARGUMENT.
rh_status rh_kernel_launch(rh_stream *stream, const void *key, const rh_launch_shape *shape,
                           void *const *arguments);
// The part of a launch that may refuse it, or load its code.
rh_status rh_kernel_prepare(rh_device *device, const void *key, const rh_launch_shape *shape,
                            void *const *arguments);

rh_status rh_kernel_get_usage(rh_device *device, const void *key, rh_kernel_usage *out);
// How many blocks of this size one compute unit runs at once.
rh_status rh_kernel_get_occupancy(rh_device *device, const void *key, int threads,
                                  size_t dynamic_shared_bytes, int *out);
