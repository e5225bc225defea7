// Rows that set a size, an offset or a value of the headers beside ROCm's.
#pragma once

#include "support/test.h"

#define SIZE(type, bytes) {"the size of " #type, sizeof(type), bytes}
#define OFFSET(type, field, bytes) {#type "." #field, offsetof(type, field), bytes}
#define VALUE(name, value) {#name, name, value}

typedef struct {
    const char *name;
    long long ours, rocms;
} abi_fact;

static inline void check_facts(const abi_fact *facts, size_t count) {
    for (size_t i = 0; i < count; i++)
        RH_EXPECT(facts[i].ours == facts[i].rocms, "%s is %lld, not %lld", facts[i].name,
                  facts[i].ours, facts[i].rocms);
}
