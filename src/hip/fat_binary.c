// What clang's start-up code calls to register a binary's kernels and variables.
#include "core/modules.h"

#define WRAPPER_MAGIC 0x48495046 // "HIPF"

typedef struct {
    uint32_t magic, version;
    const void *image;
    const void *spare;
} image_wrapper;

// No header declares these: only the compiler calls them.
void **__hipRegisterFatBinary(const image_wrapper *wrapper);
void __hipUnregisterFatBinary(void **module);
void __hipRegisterFunction(void **module, const void *key, const char *stub_name, const char *name);
void __hipRegisterVar(void **module, const void *key, const char *host_name, const char *name,
                      int is_extern, size_t size);
void __hipRegisterManagedVar(void **module, void **slot, const void *initial, const char *name,
                             size_t size, unsigned alignment);
void __hipRegisterTexture(void);
void __hipRegisterSurface(void);

void **__hipRegisterFatBinary(const image_wrapper *wrapper) {
    if (wrapper == NULL || wrapper->magic != WRAPPER_MAGIC)
        return NULL;
    return (void **)rh_module_register(wrapper->image);
}

void __hipUnregisterFatBinary(void **module) {
    rh_module_unregister((rh_module *)module);
}

// Here and below, clang passes further arguments that have no meaning.
void __hipRegisterFunction(void **module, const void *key, const char *stub_name,
                           const char *name) {
    (void)stub_name;
    rh_module_add_kernel((rh_module *)module, key, name);
}

void __hipRegisterVar(void **module, const void *key, const char *host_name, const char *name,
                      int is_extern, size_t size) {
    (void)host_name, (void)is_extern;
    rh_module_add_variable((rh_module *)module, key, name, size);
}

void __hipRegisterManagedVar(void **module, void **slot, const void *initial, const char *name,
                             size_t size, unsigned alignment) {
    rh_module_add_managed((rh_module *)module, slot, initial, name, size, alignment);
}

// These come before main too, where a refusal would start the runtime and leave an error behind.
// The calls that use a texture or a surface refuse it.
void __hipRegisterTexture(void) {}
void __hipRegisterSurface(void) {}
