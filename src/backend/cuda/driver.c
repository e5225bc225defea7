#include "backend/cuda/driver.h"

#include "base/util.h"

#include <dlfcn.h>
#include <string.h>

#define LIBRARY "libcuda.so.1"

rh_cuda_api rh_cuda;

rh_status rh_cuda_load(void) {
#define AS_ROW(name, ...) {#name, offsetof(rh_cuda_api, name)},
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = {RH_CUDA_SYMBOLS(AS_ROW)};

    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        // The loader names the library bare only when it found no such file.
        const char *cause = dlerror();
        const bool absent = strncmp(cause, LIBRARY ":", strlen(LIBRARY ":")) == 0;
        return rh_fail(absent ? RH_NOT_FOUND : RH_DRIVER_ERROR, "%s", cause);
    }
    for (size_t i = 0; i < RH_COUNT(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);
        if (address == NULL)
            return rh_fail(RH_DRIVER_ERROR, LIBRARY " lacks %s: the driver must be 525 or newer",
                           symbols[i].name);
        memcpy((char *)&rh_cuda + symbols[i].offset, (void *)&address, sizeof address);
    }
    return RH_OK;
}

static rh_status status_of(CUresult result) {
    static const struct {
        CUresult first, last;
        rh_status status;
    } table[] = {
        {1, 1, RH_BAD_ARGUMENT},
        {2, 2, RH_NO_MEMORY},
        {101, 101, RH_BAD_DEVICE},
        {200, 200, RH_BAD_IMAGE},
        {208, 208, RH_ALREADY_REGISTERED}, // Its new addresses are those of a pin.
        {209, 209, RH_NO_BINARY},
        {214, 214, RH_DEVICE_FAULT}, // An ECC error.
        {217, 217, RH_NOT_SUPPORTED},
        {218, 218, RH_BAD_IMAGE},
        {220, 220, RH_DEVICE_FAULT}, // An NVLink error.
        {221, 223, RH_BAD_IMAGE},
        {304, 304, RH_SYSTEM_ERROR},
        {400, 400, RH_BAD_HANDLE},
        {500, 500, RH_NOT_FOUND},
        {600, 600, RH_NOT_READY},
        {700, 700, RH_ILLEGAL_ADDRESS},
        {701, 701, RH_LAUNCH_TOO_LARGE},
        {702, 702, RH_DEVICE_FAULT},
        {710, 710, RH_ASSERT_FAILED},
        {712, 712, RH_ALREADY_REGISTERED},
        {713, 713, RH_NOT_REGISTERED},
        {714, 715, RH_DEVICE_FAULT},
        {716, 717, RH_ILLEGAL_ADDRESS},
        {718, 719, RH_DEVICE_FAULT},
        {720, 720, RH_COOPERATIVE_TOO_LARGE},
        {800, 801, RH_NOT_SUPPORTED},
    };
    for (size_t i = 0; i < RH_COUNT(table); i++)
        if (result >= table[i].first && result <= table[i].last)
            return table[i].status;
    return RH_DRIVER_ERROR;
}

rh_status rh_cuda_failure(const char *call, CUresult result) {
    const char *text = NULL;
    (void)rh_cuda.cuGetErrorString(result, &text);
    return rh_fault_note(rh_fail(status_of(result), "the NVIDIA driver's %s gave error %d: %s",
                                 call, result, text != NULL ? text : "unknown"));
}
