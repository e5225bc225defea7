// The files of the tree that this program runs from.
#pragma once

#include <stddef.h>

#include "base/status.h"

// Gives the path of one, such as "lib/libamdhip64.so.7".
rh_status tree_path(const char *relative, char *path, size_t size);

// Loads lib/rosehip/NAME.so, and gives the address of one of its symbols.
rh_status tree_load_plug_in(const char *name, const char *symbol, void **address);
