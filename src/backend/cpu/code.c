// Images on a CPU device.
#include "backend/cpu/cpu.h"

#include "base/util.h"

#include <stdlib.h>

rh_status rh_cpu_code_load(int unit, const rh_image *image, rh_code **out) {
    rh_code *code = malloc(sizeof *code);
    if (code == NULL)
        return rh_out_of_records();
    code->image = image;
    const rh_status status = rh_cpu_module_create(image, rh_cpu_heap(unit), &code->module);
    if (status == RH_OK)
        *out = code;
    else
        free(code);
    return status;
}

void rh_cpu_code_unload(rh_code *code) {
    rh_cpu_module_destroy(code->module);
    free(code);
}

rh_status rh_cpu_code_variable(rh_code *code, uint32_t variable, void **out) {
    *out = rh_cpu_module_variable(code->module, variable);
    return RH_OK;
}

rh_status rh_cpu_kernel_usage(rh_code *code, uint32_t kernel, rh_kernel_usage *out) {
    const rh_kernel_info *info = &code->image->kernels[kernel];
    *out = (rh_kernel_usage){.max_threads = info->max_threads != 0 ? (int)info->max_threads
                                                                   : RH_CPU_THREADS_PER_BLOCK,
                             .static_shared_bytes = (int)info->static_shared_bytes};
    return RH_OK;
}

// A cooperative launch gives each block a thread, so a processor holds as many as a GPU's unit.
rh_status rh_cpu_kernel_occupancy(rh_code *code, uint32_t kernel, int threads,
                                  size_t dynamic_shared_bytes, int *out) {
    const size_t shared = code->image->kernels[kernel].static_shared_bytes + dynamic_shared_bytes;
    const size_t by_threads = RH_CPU_THREADS_PER_UNIT / (size_t)threads;
    const size_t by_memory = RH_CPU_SHARED_BYTES / rh_max(shared, 1);
    *out = (int)rh_min(rh_min(by_threads, by_memory), RH_CPU_BLOCKS_PER_UNIT);
    return RH_OK;
}
