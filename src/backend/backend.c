// Chooses the back end.
#include "backend/builtin.h"

rh_status rh_backend_start(const rh_settings *settings, const rh_backend **out, int *unit_count) {
    if (settings->devices != RH_DEVICES_CPU) {
        *out = &rh_cuda_backend;
        const rh_status status = rh_cuda_start(unit_count);
        // Only a machine without a GPU falls back. A GPU that does not work must not go unnoticed.
        if (status != RH_NO_DEVICE || settings->devices == RH_DEVICES_CUDA)
            return status;
        rh_log(RH_LOG_INFO, "using the CPU: %s", rh_failure_text());
    }
    *out = &rh_cpu_backend;
    *unit_count = settings->cpu_device_count;
    rh_cpu_start(settings);
    return RH_OK;
}
