// The kernels and variables of the binaries that are loaded. Registering starts nothing, since it
// happens before main. A key is the host address that stands for a kernel or a variable.
#pragma once

#include "core/device.h"
#include "kernel/architecture.h"

typedef struct rh_module rh_module;

// `image` may be an AMD code bundle, whose kernels then give RH_NO_BINARY. Names outlive the
// module. Without memory this gives NULL, which the others accept; the keys are then unknown.
rh_module *rh_module_register(const void *image);
void rh_module_add_kernel(rh_module *module, const void *key, const char *name);
void rh_module_add_variable(rh_module *module, const void *key, const char *name, size_t size);
// Points `*slot` at new memory that holds `initial`, and works even where there is no device.
// Both `slot` and that memory are the variable's key.
void rh_module_add_managed(rh_module *module, void **slot, const void *initial, const char *name,
                           size_t size, size_t alignment);
void rh_module_unregister(rh_module *module);

// An unknown key is RH_BAD_SYMBOL.
rh_status rh_variable_find(rh_device *device, const void *key, void **address, size_t *size);

// The mangled name, or NULL for an unknown key.
const char *rh_kernel_name(const void *key);

// 64 on a CPU device when every image was built for 64 lanes; otherwise 32.
int rh_device_warp_size(const rh_device *device);

// The one that the program was built for, since host code has to choose the paths that its
// kernels chose. Failing that, one with the device's warp size.
rh_architecture rh_device_architecture(const rh_device *device);

// For the rest of the core.

typedef struct {
    rh_code *code;
    uint32_t index;
    const rh_kernel_info *info;
} rh_kernel;

// An unknown key is RH_BAD_KERNEL.
rh_status rh_kernel_find(rh_device *device, const void *key, rh_kernel *out);
void rh_modules_load_new(rh_device *device);

// Loads every image that is not loaded yet. On a GPU, loading waits for the device's work, so this
// comes before any work that might in turn wait for a later launch.
static inline void rh_modules_load_all(rh_device *device) {
    if (!device->backend->is_host)
        rh_modules_load_new(device);
}

// Comes before a device uses the memory: a managed variable is pinned when its image loads.
static inline void rh_modules_load_for(rh_device *device, const rh_allocation *memory) {
    if (memory->origin == RH_ORIGIN_VARIABLE && memory->kind == RH_MEM_MANAGED)
        rh_modules_load_all(device);
}
