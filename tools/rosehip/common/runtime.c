// Loads a runtime and fills the table of its functions.
#include "common/runtime.h"

#include <dlfcn.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "common/libc_runtime.h"
#include "common/tree.h"

runtime_table runtime;

#define AS_ROW(name, twin) {"hip" #name, twin, offsetof(runtime_table, name)},
static const struct {
    const char *hip;
    const char *cuda;
    size_t offset;
} symbols[] = {RUNTIME_CALLS(AS_ROW)};

#define CUDA_13 13000

// Symbols are global, so that a plug-in of kernels registers with the runtime that was chosen.
#define LOAD_FLAGS (RTLD_NOW | RTLD_GLOBAL)

static rh_status load(const char *path) {
    if (dlopen(path, LOAD_FLAGS) == NULL)
        return rh_fail(RH_NOT_FOUND, "cannot load %s", dlerror());
    return RH_OK;
}

static rh_status load_cuda(void) {
    static const char *const names[] = {"libcudart.so.13", "libcudart.so.12"};
    const char *root = getenv("CUDA_PATH");
    char folder[PATH_MAX / 2];
    snprintf(folder, sizeof folder, "%s/lib64/", root != NULL ? root : "/usr/local/cuda");
    for (size_t i = 0; i < RH_COUNT(names); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", folder, names[i]);
        if (load(path) == RH_OK || load(names[i]) == RH_OK)
            return load("libcuda.so.1");
    }
    return rh_fail(RH_NOT_FOUND,
                   "cannot find %s or %s in %s or on the library path; set CUDA_PATH to the "
                   "toolkit's folder",
                   names[0], names[1], folder);
}

static rh_status load_own(void) {
    char path[PATH_MAX];
    RH_TRY(tree_path("lib/libamdhip64.so.7", path, sizeof path));
    return load(path);
}

rh_status runtime_find(void *library, const char *symbol, void *function_out) {
    void *address = dlsym(library, symbol);
    memcpy(function_out, &address, sizeof address);
    return address != NULL ? RH_OK : rh_fail(RH_NOT_SUPPORTED, "the library has no %s", symbol);
}

static hipError_t (*cuda_batch)(void **dsts, void **srcs, size_t *sizes, size_t count,
                                hipMemcpyAttributes *attributes, size_t *first_copies,
                                size_t attribute_count, hipStream_t stream);

static hipError_t batch_without_index(void **dsts, void **srcs, size_t *sizes, size_t count,
                                      hipMemcpyAttributes *attributes, size_t *first_copies,
                                      size_t attribute_count, size_t *failed, hipStream_t stream) {
    (void)failed;
    return cuda_batch(dsts, srcs, sizes, count, attributes, first_copies, attribute_count, stream);
}

// CUDA 13 renamed one call, and dropped an argument of another.
static void adapt_to_cuda_13(void) {
    int version = 0;
    if (CALL(RuntimeGetVersion, (&version)) != RH_OK || version < CUDA_13)
        return;
    (void)runtime_find(RTLD_DEFAULT, "cudaMemPrefetchAsync", &runtime.MemPrefetchAsync_v2);
    if (runtime_find(RTLD_DEFAULT, "cudaMemcpyBatchAsync", &cuda_batch) == RH_OK)
        runtime.MemcpyBatchAsync = batch_without_index;
}

rh_status runtime_open(const char *library) {
    if (strcmp(library, RUNTIME_LIBC) == 0) {
        runtime = libc_runtime();
        return RH_OK;
    }
    // HIP's calls give only a code: the runtime's log is where a failure's cause is said.
    setenv("ROSEHIP_LOG", "error", 0);
    runtime.is_cuda = strcmp(library, RUNTIME_CUDA) == 0;
    if (runtime.is_cuda)
        RH_TRY(load_cuda());
    else
        RH_TRY(strcmp(library, RUNTIME_OWN) == 0 ? load_own() : load(library));
    for (size_t i = 0; i < RH_COUNT(symbols); i++)
        (void)runtime_find(RTLD_DEFAULT, runtime.is_cuda ? symbols[i].cuda : symbols[i].hip,
                           (char *)&runtime + symbols[i].offset);
    Dl_info file;
    if (runtime.GetErrorString == NULL ||
        dladdr(__extension__(void *) runtime.GetErrorString, &file) == 0)
        return rh_fail(RH_NOT_FOUND, "%s is not a HIP runtime: it has no hipGetErrorString",
                       library);
    runtime.is_rosehip = dlsym(RTLD_DEFAULT, "rh_fail") != NULL; // From its core library.
    runtime.path = file.dli_fname;
    if (runtime.is_cuda)
        adapt_to_cuda_13();
    return RH_OK;
}

rh_status runtime_fail(hipError_t error, const char *call) {
    return rh_fail(error == hipErrorNotSupported ? RH_NOT_SUPPORTED : RH_DRIVER_ERROR,
                   "%s: %s (error %d)", call, runtime.GetErrorString(error), (int)error);
}
