// The table from a key, the host address that stands for a kernel or a variable, to its module.
// Several modules may hold one key, as with a template's kernel; the oldest then answers.
#pragma once

#include "alloc/allocation.h"
#include "base/list.h"
#include "core/modules.h"

typedef enum { RH_SYMBOL_KERNEL, RH_SYMBOL_VARIABLE, RH_SYMBOL_MANAGED } rh_symbol_type;

#define RH_UNRESOLVED UINT32_MAX

typedef struct rh_symbol {
    rh_allocation key; // One byte.
    rh_link twins;     // The others with this key.
    struct rh_symbol *next_in_module;
    rh_module *module;
    rh_symbol_type type;
    const char *name;
    size_t size;
    _Atomic uint32_t index; // In the module's image, once it has been looked up.
    void *storage;          // A managed variable's bytes.
} rh_symbol;

// Enters a copy of `model` under the key. NULL without memory.
rh_symbol *rh_symbol_add(const void *key, const rh_symbol *model);
void rh_symbol_remove(rh_symbol *symbol);
// It stays good for as long as its binary stays loaded.
rh_symbol *rh_symbol_find(const void *key);

// The table's lock and search would take longer than a launch, so a symbol that has been found once
// gets a shortcut. It keeps that until it is removed, and another that wants the same does without.
#define RH_SHORTCUT_BITS 12

typedef struct {
    const void *_Atomic key; // Set after the symbol, and cleared before it.
    rh_symbol *_Atomic symbol;
} rh_shortcut;

extern rh_shortcut rh_shortcuts[1 << RH_SHORTCUT_BITS] __attribute__((visibility("hidden")));

static inline rh_shortcut *rh_shortcut_of(const void *key) {
    return &rh_shortcuts[(uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RH_SHORTCUT_BITS)];
}

// NULL unless it has a shortcut.
static inline rh_symbol *rh_symbol_recall(const void *key) {
    const rh_shortcut *slot = rh_shortcut_of(key);
    return key != NULL && slot->key == key ? slot->symbol : NULL;
}
