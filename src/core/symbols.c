#include "core/symbols.h"

#include "alloc/intervals.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER; // Guards the table, and all `twins`.
static rh_intervals symbols;
rh_shortcut rh_shortcuts[1 << RH_SHORTCUT_BITS];

rh_symbol *rh_symbol_add(const void *key, const rh_symbol *model) {
    rh_symbol *symbol = malloc(sizeof *symbol);
    if (symbol == NULL)
        return NULL;
    *symbol = *model;
    symbol->key = (rh_allocation){.base = (char *)key, .size = 1};
    symbol->index = RH_UNRESOLVED;
    rh_list_init(&symbol->twins);
    pthread_rwlock_wrlock(&lock);
    rh_symbol *oldest = (rh_symbol *)rh_intervals_find(&symbols, key, 1);
    if (oldest != NULL) {
        rh_list_append(&oldest->twins, &symbol->twins);
    } else if (rh_intervals_insert(&symbols, &symbol->key) != RH_OK) {
        free(symbol);
        symbol = NULL;
    }
    pthread_rwlock_unlock(&lock);
    return symbol;
}

void rh_symbol_remove(rh_symbol *symbol) {
    pthread_rwlock_wrlock(&lock);
    if (rh_intervals_find(&symbols, symbol->key.base, 1) == &symbol->key) {
        rh_intervals_remove(&symbols, &symbol->key);
        if (!rh_list_empty(&symbol->twins))
            (void)rh_intervals_insert(&symbols,
                                      &RH_CONTAINER(symbol->twins.next, rh_symbol, twins)->key);
    }
    rh_list_remove(&symbol->twins);
    rh_shortcut *slot = rh_shortcut_of(symbol->key.base);
    if (slot->symbol == symbol) {
        slot->key = NULL;
        slot->symbol = NULL;
    }
    pthread_rwlock_unlock(&lock);
    free(symbol);
}

rh_symbol *rh_symbol_find(const void *key) {
    rh_symbol *symbol = rh_symbol_recall(key);
    if (symbol != NULL)
        return symbol;
    rh_shortcut *slot = rh_shortcut_of(key);
    rh_symbol *none = NULL;
    pthread_rwlock_rdlock(&lock);
    symbol = (rh_symbol *)rh_intervals_find(&symbols, key, 1);
    if (symbol != NULL && atomic_compare_exchange_strong(&slot->symbol, &none, symbol))
        slot->key = key;
    pthread_rwlock_unlock(&lock);
    return symbol;
}
