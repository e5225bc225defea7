// How the host code of a sanitized program reaches the checker. hipcc links the calling side into
// the program, in front of AddressSanitizer's own functions.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    // Comes before the constructors, if the program itself has the calling side.
    void (*announce)(void);
    // The code at `site` touches poisoned bytes. False when the checker did not poison them.
    bool (*access)(const void *address, size_t size, bool writes, const void *site);
    // The sanitizer is about to print a report.
    void (*error)(void);
    void (*unmap)(const void *base, size_t size);
} rh_host_hooks;

// NULL unless `rosehip check` started this program. It is set while the runtime loads.
extern const rh_host_hooks *rh_checker_hooks;
