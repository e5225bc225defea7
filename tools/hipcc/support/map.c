// A hash table with pointers for keys.
#include "support/map.h"

#include <stdlib.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

static size_t *find_slot(const map *self, const void *key) {
    for (size_t i = (uintptr_t)key * GOLDEN_RATIO >> 32;; i++) {
        size_t *slot = &self->slots[i & (self->slot_count - 1)];
        if (*slot == 0 || self->keys.items[*slot - 1] == key)
            return slot;
    }
}

static void grow(map *self) {
    free(self->slots);
    self->slot_count = rh_max(2 * self->slot_count, 16);
    self->slots = NEW(size_t, self->slot_count);
    for (size_t i = 0; i < self->keys.count; i++)
        *find_slot(self, self->keys.items[i]) = i + 1;
}

bool map_has(const map *self, const void *key) {
    return self->slot_count != 0 && *find_slot(self, key) != 0;
}

void *map_get(const map *self, const void *key) {
    return map_has(self, key) ? self->values.items[*find_slot(self, key) - 1] : NULL;
}

bool map_put(map *self, const void *key, const void *value) {
    if (2 * self->keys.count >= self->slot_count)
        grow(self);
    size_t *slot = find_slot(self, key);
    if (*slot != 0) {
        self->values.items[*slot - 1] = (void *)value;
        return false;
    }
    list_add(&self->keys, key);
    list_add(&self->values, value);
    *slot = self->keys.count;
    return true;
}

bool map_add(map *self, const void *key) {
    return map_put(self, key, key);
}
