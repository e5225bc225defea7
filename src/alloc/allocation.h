// What the runtime knows about one range of memory that the program holds.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    RH_MEM_PAGEABLE, // Memory that the runtime does not know.
    RH_MEM_PINNED,
    RH_MEM_REGISTERED,
    RH_MEM_MANAGED,
    RH_MEM_DEVICE,
} rh_mem_kind;

typedef enum {
    RH_ORIGIN_NONE,
    RH_ORIGIN_FREED, // Inside the runtime's own memory, but in no live allocation.
    RH_ORIGIN_HEAP,
    RH_ORIGIN_POOL,
    RH_ORIGIN_REGISTRATION,
    RH_ORIGIN_RESERVATION, // Reserved addresses with nothing mapped.
    RH_ORIGIN_MAPPING,
    RH_ORIGIN_VARIABLE,
    RH_ORIGIN_IMPORT,
} rh_origin;

typedef struct {
    char *base;
    size_t size; // As the program asked for it.
    uint64_t id; // Never used twice.
    void *owner; // The pool, registration or handle, as the origin says; else the maker's own.
    uint64_t borrowers; // A bit for each other device that has been given work on it.
    rh_mem_kind kind;
    rh_origin origin;
    int device;     // For host memory, the device that was current when it was obtained.
    uint32_t flags; // The API's own, kept for its queries.
} rh_allocation;

static inline bool rh_allocation_holds(const rh_allocation *allocation, const void *address,
                                       size_t size) {
    const size_t offset = (uintptr_t)address - (uintptr_t)allocation->base;
    return offset <= allocation->size && size <= allocation->size - offset;
}
