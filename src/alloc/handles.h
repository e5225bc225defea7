// The handles that programs hold in place of pointers to the runtime's objects, so that a stale or
// made-up one is refused and never followed. Callable from any thread; a lookup takes no lock.
#pragma once

#include "base/status.h"

#include <stdint.h>

#define RH_MAX_HANDLES (UINT32_C(1) << 24)

typedef enum {
    RH_HANDLE_STREAM = 1,
    RH_HANDLE_EVENT,
    RH_HANDLE_POOL,
    RH_HANDLE_MEMORY, // Physical memory, for mapping.
    RH_HANDLE_ARRAY,
    RH_HANDLE_SIGNAL,
    RH_HANDLE_SIGNAL_GROUP,
} rh_handle_type;

// Shaped like a pointer, as HIP's handles are. Never below 2^32.
typedef struct rh_opaque *rh_handle;

rh_status rh_handle_create(rh_handle_type type, void *object, rh_handle *out);
// The object, or NULL when the handle is not a live one of this type.
void *rh_handle_find(rh_handle_type type, const void *handle);
// The same, and ends the handle. Of two callers, only one gets the object.
void *rh_handle_destroy(rh_handle_type type, const void *handle);
