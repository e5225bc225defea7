// Whole files, and the places where hipcc finds and keeps them.
#pragma once

#include "support/basics.h"

typedef struct {
    const char *data; // A zero byte follows.
    size_t size;
} bytes;

// The data is NULL when the file cannot be read.
bytes file_try_read(const char *path);
bytes file_read(const char *path);
void file_write(const char *path, bytes content);

// A path inside the tree that holds this hipcc, wherever that has been moved.
const char *tree_path(const char *relative);

// Makes the folder for temporary files, and removes it again.
void scratch_create(void);
void scratch_remove(void);
// A new path in that folder, which ends in `name`.
const char *scratch_path(const char *name);
