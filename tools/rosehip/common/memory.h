// The kinds of memory that a copy can start or end in.
#pragma once

#include "common/runtime.h"

typedef enum {
    KIND_NONE,
    KIND_DEVICE,
    KIND_PAGEABLE,
    KIND_PINNED,
    KIND_REGISTERED,
    KIND_MANAGED,
    KIND_PEER, // Device memory of another device, which must be current when it is acquired.
    KIND_COUNT,
} memory_kind;

// A bit for each kind.
typedef unsigned kind_set;

static inline bool kind_set_has(kind_set set, memory_kind kind) {
    return (set >> kind & 1) != 0;
}

const char *kind_name(memory_kind kind);
// Adds the kinds of a list such as "pinned,device" to `set`.
rh_status kind_set_parse(const char *text, kind_set *set);
// Whether the tool leaves this kind's bytes to the runtime, and never touches them itself.
bool kind_on_device(memory_kind kind);
hipMemcpyKind kind_direction(memory_kind from, memory_kind to);

// Refuses what the host cannot hold, which Linux would grant, and then kill a process for.
rh_status memory_check_room(size_t size);

// Pageable and registered memory is mapped as malloc maps large blocks, and is untouched.
rh_status memory_acquire(memory_kind kind, size_t size, void **block);
rh_status memory_release(memory_kind kind, void *block, size_t size);
