#include "core/modules.h"

#include "core/regions.h"
#include "core/state.h"
#include "core/symbols.h"
#include "core/transfer.h"

#include <stdlib.h>
#include <string.h>

// An image on one device.
typedef struct {
    rh_code *code;
    uint32_t known_variables; // Those that are in the table of regions.
    rh_allocation variables[];
} instance;

// Host memory that devices reach in place, since it must exist before any of them does.
typedef struct managed_storage {
    struct managed_storage *next;
    rh_allocation region;
    rh_symbol *symbol;
    rh_device *pinned_by;
} managed_storage;

struct rh_module {
    const rh_image *image; // NULL for AMD's code, or an image of another version.
    bool is_ours;
    rh_link link;
    rh_symbol *symbols;
    managed_storage *managed;
    instance *_Atomic instances[RH_MAX_DEVICES];
};

static struct {
    pthread_mutex_t lock; // Guards the list and the modules in it, and is held while one loads.
    rh_link modules;
    _Atomic uint64_t version;
    atomic_uint narrow_images, wide_images; // By their warps.
    _Atomic rh_architecture architecture;   // The first that an image named.
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER, .modules = RH_LIST_INIT(registry.modules)};

#define NARROW_WARP 32
#define WIDE_WARP 64

static void count_image(const rh_image *image, unsigned change) {
    if (image != NULL && image->kernel_count > 0)
        *(image->warp_size == WIDE_WARP ? &registry.wide_images : &registry.narrow_images) +=
            change;
}

int rh_device_warp_size(const rh_device *device) {
    const bool wide = registry.wide_images > 0 && registry.narrow_images == 0;
    return wide && device->backend->is_host ? WIDE_WARP : NARROW_WARP;
}

rh_architecture rh_device_architecture(const rh_device *device) {
    const rh_architecture built_for = registry.architecture;
    if (built_for != RH_ARCHITECTURE_NONE)
        return built_for;
    return rh_device_warp_size(device) == WIDE_WARP ? RH_ARCHITECTURE_WIDE : RH_ARCHITECTURE_NARROW;
}

rh_module *rh_module_register(const void *image) {
    rh_module *module = calloc(1, sizeof *module);
    if (module == NULL)
        return NULL;
    const uint64_t magic = RH_IMAGE_MAGIC;
    module->is_ours = image != NULL && memcmp(image, &magic, sizeof magic) == 0;
    if (module->is_ours && ((const rh_image *)image)->version == RH_IMAGE_VERSION)
        module->image = image;
    count_image(module->image, 1);
    pthread_mutex_lock(&registry.lock);
    if (module->image != NULL && registry.architecture == RH_ARCHITECTURE_NONE)
        registry.architecture = module->image->architecture;
    rh_list_append(&registry.modules, &module->link);
    registry.version++;
    pthread_mutex_unlock(&registry.lock);
    return module;
}

static rh_symbol *add_symbol(const void *key, const rh_symbol *model) {
    rh_module *module = model->module;
    rh_symbol *symbol = module != NULL ? rh_symbol_add(key, model) : NULL;
    if (symbol != NULL) {
        symbol->next_in_module = module->symbols;
        module->symbols = symbol;
    }
    return symbol;
}

void rh_module_add_kernel(rh_module *module, const void *key, const char *name) {
    add_symbol(key, &(rh_symbol){.module = module, .type = RH_SYMBOL_KERNEL, .name = name});
}

void rh_module_add_variable(rh_module *module, const void *key, const char *name, size_t size) {
    add_symbol(key, &(rh_symbol){
                        .module = module, .type = RH_SYMBOL_VARIABLE, .name = name, .size = size});
}

static rh_status resolve(rh_symbol *symbol, uint32_t *out) {
    const rh_image *image = symbol->module->image;
    if (image == NULL)
        return rh_fail(RH_NO_BINARY, "%s %s: rebuild the program with this rosehip's hipcc",
                       symbol->name,
                       symbol->module->is_ours ? "was built by another version of rosehip"
                                               : "has code for AMD GPUs only");
    if ((*out = symbol->index) != RH_UNRESOLVED)
        return RH_OK;
    const bool is_kernel = symbol->type == RH_SYMBOL_KERNEL;
    for (uint32_t i = 0; i < (is_kernel ? image->kernel_count : image->variable_count); i++) {
        if (strcmp(is_kernel ? image->kernels[i].name : image->variables[i].name, symbol->name) ==
            0) {
            symbol->index = *out = i;
            return RH_OK;
        }
    }
    return rh_fail(is_kernel ? RH_BAD_KERNEL : RH_BAD_SYMBOL, "%s is not in the device code",
                   symbol->name);
}

static rh_status bind_managed(rh_device *device, const instance *loaded, managed_storage *storage) {
    const rh_allocation *region = &storage->region;
    uint32_t index = 0;
    if (storage->pinned_by == NULL) {
        RH_TRY(device->backend->pin(device->unit, region->base, region->size, true));
        storage->pinned_by = device;
    }
    if (resolve(storage->symbol, &index) != RH_OK) // No kernel uses it.
        return RH_OK;
    rh_stream *stream;
    RH_TRY(rh_stream_create(device, RH_STREAM_INTERNAL, 0, &stream));
    const rh_status status =
        rh_stream_write_word(stream, &(rh_word){.address = loaded->variables[index].base,
                                                .value = (uintptr_t)region->base,
                                                .bytes = sizeof(uint64_t)});
    RH_TRY(rh_stream_destroy(stream));
    return status;
}

static managed_storage *make_storage(const void *initial, size_t size, size_t alignment) {
    // Pages of its own, so that pinning it meets no registration of the program's.
    alignment = rh_max(alignment, RH_PAGE_BYTES);
    size = rh_max(size, 1);
    managed_storage *storage = calloc(1, sizeof *storage);
    char *bytes = aligned_alloc(alignment, rh_round_up(size, alignment));
    if (storage != NULL && bytes != NULL) {
        memcpy(bytes, initial, size);
        storage->region = (rh_allocation){
            .base = bytes, .size = size, .kind = RH_MEM_MANAGED, .origin = RH_ORIGIN_VARIABLE};
        if (rh_regions_insert(&storage->region) == RH_OK)
            return storage;
    }
    free(bytes);
    free(storage);
    return NULL;
}

static void destroy_storage(managed_storage *storage) {
    const rh_device *device = storage->pinned_by;
    (void)rh_regions_remove(storage->region.base, RH_ORIGIN_VARIABLE);
    if (device != NULL)
        device->backend->unpin(device->unit, storage->region.base);
    free(storage->region.base);
    free(storage);
}

void rh_module_add_managed(rh_module *module, void **slot, const void *initial, const char *name,
                           size_t size, size_t alignment) {
    managed_storage *storage = module != NULL ? make_storage(initial, size, alignment) : NULL;
    *slot = (void *)initial; // Without memory, the host at least can still use the variable.
    if (storage == NULL)
        return;
    const rh_symbol model = {.module = module,
                             .type = RH_SYMBOL_MANAGED,
                             .name = name,
                             .size = size,
                             .storage = storage->region.base};
    if ((storage->symbol = add_symbol((const void *)slot, &model)) == NULL) {
        destroy_storage(storage);
        return;
    }
    *slot = model.storage;
    add_symbol(model.storage, &model);
    pthread_mutex_lock(&registry.lock);
    storage->next = module->managed;
    module->managed = storage;
    registry.version++;
    // Another thread's launch may have loaded the image between its registration and this.
    for (rh_device *device = NULL; (device = rh_device_next_open(device)) != NULL;)
        if (module->instances[device->ordinal] != NULL)
            (void)bind_managed(device, module->instances[device->ordinal], storage);
    pthread_mutex_unlock(&registry.lock);
}

static void unload(const rh_device *device, instance *loaded) {
    for (uint32_t i = 0; i < loaded->known_variables; i++)
        (void)rh_regions_remove(loaded->variables[i].base, RH_ORIGIN_VARIABLE);
    device->backend->code_unload(loaded->code);
    free(loaded);
}

static rh_status enter_variables(rh_device *device, const rh_module *module, instance *loaded) {
    for (uint32_t i = 0; i < module->image->variable_count; i++) {
        void *address;
        RH_TRY(device->backend->code_variable(loaded->code, i, &address));
        loaded->variables[i] = (rh_allocation){.base = address,
                                               .size = module->image->variables[i].size,
                                               .kind = RH_MEM_DEVICE,
                                               .origin = RH_ORIGIN_VARIABLE,
                                               .device = device->ordinal};
        if (loaded->variables[i].size > 0)
            RH_TRY(rh_regions_insert(&loaded->variables[i]));
        loaded->known_variables++;
    }
    for (managed_storage *storage = module->managed; storage != NULL; storage = storage->next)
        RH_TRY(bind_managed(device, loaded, storage));
    return RH_OK;
}

static rh_status load_locked(rh_device *device, rh_module *module) {
    if (module->instances[device->ordinal] != NULL)
        return RH_OK;
    instance *loaded =
        calloc(1, sizeof *loaded + module->image->variable_count * sizeof(rh_allocation));
    if (loaded == NULL)
        return rh_out_of_records();
    rh_status status = device->backend->code_load(device->unit, module->image, &loaded->code);
    if (status != RH_OK)
        free(loaded);
    else if ((status = enter_variables(device, module, loaded)) != RH_OK)
        unload(device, loaded);
    else
        module->instances[device->ordinal] = loaded;
    return status;
}

static rh_status load(rh_device *device, rh_module *module) {
    if (module->instances[device->ordinal] != NULL)
        return RH_OK;
    RH_TRY(rh_device_open(device));
    pthread_mutex_lock(&registry.lock);
    const rh_status status = load_locked(device, module);
    pthread_mutex_unlock(&registry.lock);
    return status;
}

void rh_modules_load_new(rh_device *device) {
    rh_device_state *state = rh_device_state_of(device);
    if (state->modules_loaded == registry.version)
        return;
    pthread_mutex_lock(&registry.lock);
    RH_LIST_EACH (link, &registry.modules) {
        rh_module *module = RH_CONTAINER(link, rh_module, link);
        // An image that fails is tried again, and reported, when the program first needs it.
        if (module->image != NULL && (module->image->kernel_count > 0 || module->managed != NULL))
            (void)load_locked(device, module);
    }
    state->modules_loaded = registry.version;
    pthread_mutex_unlock(&registry.lock);
}

void rh_module_unregister(rh_module *module) {
    // At exit the binary stays mapped, destructors may still use it, and a stream may never finish.
    if (module == NULL || rh_process_ending())
        return;
    pthread_mutex_lock(&registry.lock);
    rh_list_remove(&module->link);
    pthread_mutex_unlock(&registry.lock);
    count_image(module->image, -1U);
    for (rh_device *device = NULL; (device = rh_device_next_open(device)) != NULL;) {
        instance *loaded = module->instances[device->ordinal];
        if (loaded != NULL && rh_fault() == RH_OK && rh_device_synchronize(device) == RH_OK)
            unload(device, loaded);
    }
    for (rh_symbol *symbol = module->symbols, *next; symbol != NULL; symbol = next) {
        next = symbol->next_in_module;
        rh_symbol_remove(symbol);
    }
    for (managed_storage *storage = module->managed, *next; storage != NULL; storage = next) {
        next = storage->next;
        destroy_storage(storage);
    }
    free(module);
}

rh_status rh_variable_find(rh_device *device, const void *key, void **address, size_t *size) {
    rh_symbol *symbol = rh_symbol_find(key);
    if (symbol == NULL || symbol->type == RH_SYMBOL_KERNEL)
        return rh_fail(RH_BAD_SYMBOL, "%p is not a device variable", key);
    uint32_t index = 0;
    if (symbol->type == RH_SYMBOL_VARIABLE)
        RH_TRY(resolve(symbol, &index));
    if (symbol->module->image != NULL)
        RH_TRY(load(device, symbol->module));
    *address = symbol->type == RH_SYMBOL_MANAGED
                   ? symbol->storage
                   : symbol->module->instances[device->ordinal]->variables[index].base;
    *size = symbol->size;
    return RH_OK;
}

const char *rh_kernel_name(const void *key) {
    const rh_symbol *symbol = rh_symbol_find(key);
    return symbol != NULL && symbol->type == RH_SYMBOL_KERNEL ? symbol->name : NULL;
}

static inline bool describe_if_ready(const rh_device *device, const rh_symbol *symbol,
                                     rh_kernel *out) {
    const uint32_t index = symbol->index;
    if (index == RH_UNRESOLVED)
        return false;
    const rh_module *module = symbol->module;
    const instance *loaded = module->instances[device->ordinal];
    if (loaded == NULL)
        return false;
    *out = (rh_kernel){loaded->code, index, &module->image->kernels[index]};
    return true;
}

__attribute__((noinline)) static rh_status make_ready(rh_device *device, const void *key,
                                                      rh_kernel *out) {
    rh_symbol *symbol = rh_symbol_find(key);
    if (symbol == NULL || symbol->type != RH_SYMBOL_KERNEL)
        return rh_fail(RH_BAD_KERNEL, "%p is not a kernel", key);
    uint32_t index;
    RH_TRY(resolve(symbol, &index));
    RH_TRY(load(device, symbol->module));
    describe_if_ready(device, symbol, out);
    return RH_OK;
}

rh_status rh_kernel_find(rh_device *device, const void *key, rh_kernel *out) {
    const rh_symbol *symbol = rh_symbol_recall(key);
    return symbol != NULL && symbol->type == RH_SYMBOL_KERNEL &&
                   describe_if_ready(device, symbol, out)
               ? RH_OK
               : make_ready(device, key, out);
}
