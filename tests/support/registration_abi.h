// What clang's generated code calls before main, for tests that play a binary built elsewhere.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TEST_BINARY_MAGIC 0x48495046U

typedef struct {
    uint32_t magic, version;
    const void *image, *spare;
} test_binary_record;

void **__hipRegisterFatBinary(const void *record);
void __hipRegisterFunction(void **binary, const void *key, char *name, const char *name_again,
                           unsigned thread_limit, void *, void *, void *, void *, int *);
void __hipRegisterVar(void **binary, void *key, char *name, char *name_again, int is_extern,
                      size_t size, int is_constant, int is_global);
void __hipUnregisterFatBinary(void **binary);
