// Asks the kernel what is mapped at a range of the program's own addresses.
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool writable; // Every page is.
    bool shared;   // Some page is, so another address may reach the same bytes.
} rh_mapping_traits;

// Fails with RH_BAD_ARGUMENT when the range has a hole, or a page that cannot be read.
rh_status rh_mappings_inspect(const void *base, size_t size, rh_mapping_traits *out);
