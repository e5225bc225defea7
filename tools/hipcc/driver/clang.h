// The commands that run clang and its linker.
#pragma once

#include "driver/options.h"

// Each starts a command, to which the caller adds what to make and where.
list clang_for_host(const options *chosen, const source *file);
list clang_for_device(const options *chosen, const source *file);
list clang_for_link(const options *chosen);
list clang_alone(void);

// Runs any command, however long, and ends this process if that fails.
void clang_run(const list *command);
// Makes one ordinary object of several.
void clang_join_objects(const list *objects, const char *output);
