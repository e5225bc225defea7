// What the operating system says about this machine.
#pragma once

#include <hwloc.h>
#include <stdbool.h>

#include "base/status.h"

typedef struct {
    char text[256];
} machine_text;

// The first line of a file of /proc or /sys, or empty text when there is none.
machine_text machine_read(const char *format, ...) __attribute__((format(printf, 1, 2)));

machine_text machine_host_name(void);
machine_text machine_system(void);
machine_text machine_cpu_name(void);
// "always", "madvise" or "never".
machine_text machine_huge_pages(void);

// Leaves `topology` alone when it fails.
rh_status machine_load_topology(hwloc_topology_t *topology);
