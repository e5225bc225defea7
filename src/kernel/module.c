// A CPU device's instance of an image: its variables, and the code that suits this processor.
#include "kernel/module.h"

#include "base/poison.h"
#include "base/settings.h"

#include <stdlib.h>
#include <sys/mman.h>

static const rh_vector_kernel *choose_vectors(const rh_cpu_code *code) {
    __builtin_cpu_init(); // A global constructor may get here first.
    const rh_cpu_isa widest = rh_settings_get()->cpu_isa;
    if (widest <= RH_CPU_AVX512 && __builtin_cpu_supports("x86-64-v4"))
        return code->whole[RH_ISA_AVX512];
    if (widest <= RH_CPU_AVX2 && __builtin_cpu_supports("x86-64-v3"))
        return code->whole[RH_ISA_AVX2];
    return NULL;
}

rh_status rh_cpu_module_create(const rh_image *image, rh_kernel_heap *heap, rh_cpu_module **out) {
    static _Atomic uint64_t made;
    rh_cpu_module *module = calloc(1, sizeof *module + image->kernel_count * sizeof(rh_history));
    if (module == NULL)
        return rh_fail(RH_NO_MEMORY, "no memory for a module");
    const size_t bytes = image->cpu->variable_bytes;
    *module = (rh_cpu_module){.serial = ++made,
                              .image = image,
                              .heap = heap,
                              .whole = choose_vectors(image->cpu),
                              .variable_bytes = bytes};
    if (bytes != 0) {
        module->variables =
            mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (module->variables == MAP_FAILED) {
            free(module);
            return rh_fail(RH_NO_MEMORY, "no memory for %zu bytes of device variables", bytes);
        }
        image->cpu->initialise(module->variables);
    }
    *out = module;
    return RH_OK;
}

void rh_cpu_module_destroy(rh_cpu_module *module) {
    if (module->variables != NULL) {
        rh_unpoison(module->variables, module->variable_bytes); // Sanitized code poisons the gaps.
        munmap(module->variables, module->variable_bytes);
    }
    free(module);
}

void *rh_cpu_module_variable(const rh_cpu_module *module, uint32_t variable) {
    return module->variables + module->image->cpu->variable_offsets[variable];
}
