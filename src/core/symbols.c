#include "core/symbols.h"

#include "alloc/intervals.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER; // Guards the table, and all `twins`.
static rh_intervals symbols;
static _Atomic uint64_t removals; // Nothing else changes what a key leads to.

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
    removals++;
    pthread_rwlock_unlock(&lock);
    free(symbol);
}

// The lock and the search would be a fifth of a launch, so each thread remembers its last symbol.
rh_symbol *rh_symbol_find(const void *key) {
    static _Thread_local struct {
        const void *key;
        rh_symbol *symbol;
        uint64_t removals;
    } last __attribute__((tls_model("initial-exec")));
    if (last.symbol != NULL && last.key == key && last.removals == removals)
        return last.symbol;
    pthread_rwlock_rdlock(&lock);
    last.key = key;
    last.symbol = (rh_symbol *)rh_intervals_find(&symbols, key, 1);
    last.removals = removals;
    pthread_rwlock_unlock(&lock);
    return last.symbol;
}
