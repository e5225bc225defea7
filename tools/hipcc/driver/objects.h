// What hipcc reads from, and adds to, ELF files.
#pragma once

#include "lower/lower.h"

// The unit that a host object registers with the runtime, or NULL if it has nothing to register.
const char *object_registered_unit(bytes object);

// Writes an object that holds nothing but a unit's device code, for the link to lower.
void object_write_unit(const lower_unit *unit, const lower_options *lowering, const char *path);
// Whether a file, which may be an archive or absent, seems to hold such an object.
bool object_has_units(const char *path);
// The lower_units that a link has gathered from such objects. Their options join the link's.
list object_read_units(bytes linked, lower_options *lowering);
