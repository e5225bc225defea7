// The fake driver's modules. Like the real one's, their loading waits for the GPU's work.
#include "support/fake_cuda/modules.h"

#include "support/fake_cuda/regions.h"

#include <stdlib.h>
#include <string.h>

#define REGISTERS_A_THREAD 32

typedef struct CUmod_st {
    fake_device *device;
    const rh_image *image; // NULL for the runtime's own kernels.
    rh_cpu_module *twin;
    fake_function *functions;
    rh_link link;
} fake_module;

// Only so that a leak check sees who holds the modules that stay loaded.
static rh_link modules = RH_LIST_INIT(modules);

static void *allocate(rh_kernel_heap *heap, size_t size) {
    (void)heap;
    return malloc(size);
}

static bool release(rh_kernel_heap *heap, void *bytes) {
    (void)heap;
    free(bytes);
    return true;
}

static CUresult load_twin(fake_module *module, const char *ptx) {
    static rh_kernel_heap heap = {allocate, release};
    memcpy(&module->image, ptx - sizeof module->image, sizeof module->image);
    FAKE_RULE(module->image->magic == RH_IMAGE_MAGIC, FAKE_INVALID_PTX);
    if (rh_cpu_module_create(module->image, &heap, &module->twin) != RH_OK)
        return FAKE_OUT_OF_MEMORY;
    for (uint32_t i = 0; i < module->image->variable_count; i++) {
        const rh_allocation range = {.base = rh_cpu_module_variable(module->twin, i),
                                     .size = module->image->variables[i].size};
        const unsigned users = fake_bit(module->device);
        if (range.size > 0)
            fake_region_add(&(fake_region){range, FAKE_VARIABLE, module->device, .readers = users,
                                           .writers = users});
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *out, const void *ptx, unsigned option_count, int *options,
                            void **values) {
    FAKE_ENTER(FAKE_TAKES);
    FAKE_RULE(option_count == 0 || (options != NULL && values != NULL), FAKE_INVALID_VALUE);
    FAKE_RULE(strstr(ptx, ".version") != NULL && strstr(ptx, ".target") != NULL, FAKE_INVALID_PTX);
    fake_wait_for_device(fake_current);
    fake_module loaded = {.device = fake_current};
    if (strstr(ptx, ".entry rh_copy_chains_kernel") == NULL)
        FAKE_TRY(load_twin(&loaded, ptx));
    *out = memcpy(fake_new(sizeof loaded), &loaded, sizeof loaded);
    rh_list_append(&modules, &(*out)->link);
    fake.usage.modules++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    fake_wait_for_device(module->device);
    if (module->image != NULL) {
        for (uint32_t i = 0; i < module->image->variable_count; i++)
            if (module->image->variables[i].size > 0)
                fake_region_remove(fake_region_find(rh_cpu_module_variable(module->twin, i), 1));
        rh_cpu_module_destroy(module->twin);
    }
    for (fake_function *function; (function = module->functions) != NULL; free(function))
        module->functions = function->next;
    rh_list_remove(&module->link);
    free(module);
    fake.usage.modules--;
    return CUDA_SUCCESS;
}

static bool has_entry(const char *ptx, const char *name) {
    static const char mark[] = ".entry ";
    for (const char *at = ptx; (at = strstr(at, mark)) != NULL;) {
        at += strlen(mark);
        if (strncmp(at, name, strlen(name)) == 0 && at[strlen(name)] == '(')
            return true;
    }
    return false;
}

static fake_function find_function(const fake_module *module, const char *name) {
    fake_function found = {module->device, .twin = module->twin, .next = module->functions};
    if (module->image == NULL) {
        found.own = fake_own_kernel_find(name);
        found.info = found.own != NULL ? &found.own->info : NULL;
        return found;
    }
    while (found.index < module->image->kernel_count &&
           strcmp(module->image->kernels[found.index].ptx_name, name) != 0)
        found.index++;
    if (found.index < module->image->kernel_count && has_entry(module->image->ptx, name))
        found.info = &module->image->kernels[found.index];
    return found;
}

CUresult cuModuleGetFunction(CUfunction *out, CUmodule module, const char *name) {
    FAKE_ENTER(FAKE_TAKES);
    fake_wait_for_device(module->device);
    fake_function found = find_function(module, name);
    if (found.info == NULL)
        return FAKE_NOT_FOUND;
    found.max_dynamic_shared_bytes = FAKE_SHARED_BYTES - (int)found.info->static_shared_bytes;
    *out = module->functions = memcpy(fake_new(sizeof found), &found, sizeof found);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUaddress *out, size_t *size, CUmodule module, const char *name) {
    FAKE_ENTER(FAKE_TAKES);
    for (uint32_t i = 0; module->image != NULL && i < module->image->variable_count; i++) {
        if (strcmp(module->image->variables[i].ptx_name, name) != 0)
            continue;
        *out = rh_cpu_module_variable(module->twin, i);
        if (size != NULL)
            *size = module->image->variables[i].size;
        return CUDA_SUCCESS;
    }
    return FAKE_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, int attribute, CUfunction function) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    const int values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = (int)fake_max_threads(function),
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = (int)function->info->static_shared_bytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = REGISTERS_A_THREAD,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = function->max_dynamic_shared_bytes,
    };
    FAKE_RULE((size_t)attribute < RH_COUNT(values), FAKE_INVALID_VALUE);
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, int attribute, int value) {
    FAKE_ENTER(FAKE_IN_CONTEXT);
    FAKE_RULE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, FAKE_INVALID_VALUE);
    if (value < 0 || value > FAKE_OPTIONAL_SHARED_BYTES - (int)function->info->static_shared_bytes)
        return FAKE_INVALID_VALUE;
    function->max_dynamic_shared_bytes = value;
    return CUDA_SUCCESS;
}
