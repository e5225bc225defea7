// A hash table with pointers for keys. It keeps their order, so output never depends on addresses.
#pragma once

#include "support/basics.h"

// Starts zeroed.
typedef struct {
    list keys;
    list values;
    size_t *slots; // Each is a position in the lists plus 1, or 0.
    size_t slot_count;
} map;

bool map_has(const map *self, const void *key);
// NULL for an absent key.
void *map_get(const map *self, const void *key);
// True when the key is new.
bool map_put(map *self, const void *key, const void *value);
// For a map that serves as a set.
bool map_add(map *self, const void *key);
