// Finds out, by timing one access, whether a line is in a cache that this core reads at full speed.
// The answer only guides a choice of method, and may be wrong.
#pragma once

#include <stdbool.h>

bool rh_source_is_near(const char *byte);
// The byte keeps its value. A read would give an untouched page the zero page, which can cost it a
// huge one later.
bool rh_destination_is_near(char *byte);
