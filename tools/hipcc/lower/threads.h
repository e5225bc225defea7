// Lowers a program to CPU code that runs one thread at a time. It is right for every kernel.
#pragma once

#include "lower/program.h"

// Changes the program's module. The object also holds the image's tables.
void threads_write_object(const program *self, bool has_vectors, const char *path);
