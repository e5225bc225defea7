#include "alloc/handles.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define CHUNK_ENTRIES 4096
// A handle is its entry's generation, its type and its index, from the high bits down.
#define TYPE_SHIFT 24
#define GENERATION_SHIFT 32

typedef struct {
    atomic_uintptr_t handle; // 0 while the entry is free.
    void *_Atomic object;
    uint32_t generation;
    uint32_t next_free; // An index plus one.
} entry;

static struct {
    pthread_mutex_t lock; // Guards the counts, and the fields of entries that are not atomic.
    uint32_t made;
    uint32_t first_free;
    entry *_Atomic chunks[RH_MAX_HANDLES / CHUNK_ENTRIES]; // Never freed.
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static entry *entry_at(uintptr_t index) {
    entry *chunk = table.chunks[index % RH_MAX_HANDLES / CHUNK_ENTRIES];
    return chunk != NULL ? &chunk[index % CHUNK_ENTRIES] : NULL;
}

static rh_status take_index_locked(uint32_t *out) {
    if (table.first_free != 0) {
        *out = table.first_free - 1;
        table.first_free = entry_at(*out)->next_free;
        return RH_OK;
    }
    if (table.made == RH_MAX_HANDLES)
        return rh_fail(RH_NO_MEMORY, "all %u handles are in use", RH_MAX_HANDLES);
    if (entry_at(table.made) == NULL &&
        (table.chunks[table.made / CHUNK_ENTRIES] = calloc(CHUNK_ENTRIES, sizeof(entry))) == NULL)
        return rh_out_of_records();
    *out = table.made++;
    return RH_OK;
}

rh_status rh_handle_create(rh_handle_type type, void *object, rh_handle *out) {
    uint32_t index = 0;
    pthread_mutex_lock(&table.lock);
    const rh_status status = take_index_locked(&index);
    if (status == RH_OK) {
        entry *slot = entry_at(index);
        slot->generation = slot->generation % UINT32_MAX + 1;
        const uintptr_t handle =
            (uintptr_t)slot->generation << GENERATION_SHIFT | (uintptr_t)type << TYPE_SHIFT | index;
        atomic_store_explicit(&slot->object, object, memory_order_relaxed);
        atomic_store_explicit(&slot->handle, handle, memory_order_release);
        *out = (rh_handle)handle;
    }
    pthread_mutex_unlock(&table.lock);
    return status;
}

void *rh_handle_find(rh_handle_type type, const void *handle) {
    const uintptr_t value = (uintptr_t)handle;
    const entry *slot = entry_at(value);
    if ((uint8_t)(value >> TYPE_SHIFT) != type || slot == NULL || slot->handle != value)
        return NULL;
    return slot->object;
}

void *rh_handle_destroy(rh_handle_type type, const void *handle) {
    pthread_mutex_lock(&table.lock);
    void *object = rh_handle_find(type, handle);
    if (object != NULL) {
        entry *slot = entry_at((uintptr_t)handle);
        atomic_store_explicit(&slot->handle, 0, memory_order_relaxed);
        slot->next_free = table.first_free;
        table.first_free = (uint32_t)((uintptr_t)handle % RH_MAX_HANDLES) + 1;
    }
    pthread_mutex_unlock(&table.lock);
    return object;
}
