// Reads a size as people type it.
#pragma once

#include "base/status.h"

#include <stddef.h>

// Takes `4096`, `4G`, `4 GiB`, `4gb` or `1.5M`, with space around it. Every unit is a power of
// 1024.
rh_status rh_size_parse(const char *text, size_t *out);
