// The ranges of addresses that the fake driver knows. Callers hold its lock.
//
// A GPU's own memory is mapped twice. The addresses that the program has give no access, except
// while a kernel runs. The copy engines work through the other mapping, the view.
#pragma once

#include "alloc/allocation.h"
#include "support/fake_cuda/fake.h"

#include <sys/types.h>

typedef struct {
    int file;
    off_t offset;
    size_t size;
    char *view;
    fake_device *device;
    bool exportable; // It has the file to itself.
    bool imported;
    unsigned references;
} fake_physical;

typedef enum {
    FAKE_ALLOCATED,
    FAKE_MANAGED,
    FAKE_REGISTERED,
    FAKE_MAPPED,
    FAKE_VARIABLE,
    FAKE_OPENED, // Another process's allocation.
} fake_region_type;

typedef struct {
    rh_allocation range; // Only its base and size are used.
    fake_region_type type;
    fake_device *device;
    fake_physical *physical; // NULL where the memory is the host's, and is its own view.
    unsigned readers;        // A bit for each GPU. An allocation is open to its owner's peers too.
    unsigned writers;
    rh_link link;
} fake_region;

#define FAKE_EVERY_DEVICE (~0U)

static inline unsigned fake_bit(const fake_device *device) {
    return 1U << device->ordinal;
}

// Both give one reference.
CUresult fake_physical_create(fake_device *device, size_t size, bool exportable,
                              fake_physical **out);
CUresult fake_physical_import(int file, off_t offset, size_t size, fake_physical **out);
void fake_physical_release(fake_physical *physical);

// Adds a copy of `model`. If it has physical memory, that is mapped at its reserved addresses.
void fake_region_add(const fake_region *model);
// Leaves the addresses of physical memory reserved.
void fake_region_remove(fake_region *region);
// Any region that overlaps the range, or NULL.
fake_region *fake_region_find(const void *base, size_t size);
// Applies a change of its readers or writers.
void fake_region_protect(const fake_region *region);

typedef enum { FAKE_BY_ENGINE, FAKE_BY_KERNEL } fake_agent;

// Whether one allocation or registration, or mappings side by side, let `device` use all of a
// range.
bool fake_can_reach(const fake_device *device, fake_agent agent, const char *base, size_t size,
                    bool writes);

// Where the engines find `address`, and how many bytes follow it there. Any address has a view.
char *fake_view(const char *address, size_t *length);

// Counts a kernel in or out.
void fake_regions_expose(bool exposed);
