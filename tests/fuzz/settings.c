// Any value of any variable gives settings within their bounds, or a problem that names it.
#include "base/settings.h"
#include "base/util.h"
#include "fuzz/fuzz.h"

#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const starts[] = {
        "ROSEHIP_DEVICES=", "ROSEHIP_DEVICES=cpu:", "ROSEHIP_DEVICE_MEMORY=", "ROSEHIP_LOG=",
        "ROSEHIP_DIRECT=",  "ROSEHIP_CPU_ISA=",     "HIP_VISIBLE_DEVICES=",   "HSA_USE_SVM=",
    };
    if (size == 0)
        return 0;
    const char *start = starts[data[0] % RH_COUNT(starts)];
    char *entry;
    FUZZ_CHECK(asprintf(&entry, "%s%.*s", start, (int)size - 1, (const char *)data + 1) > 0);
    char **outer = environ;
    rh_settings settings;
    environ = (char *[]){entry, NULL};
    rh_settings_read(&settings);
    environ = outer;
    free(entry);

    FUZZ_CHECK(settings.problem[0] == '\0' ||
               strncmp(settings.problem, start, strcspn(start, "=")) == 0);
    FUZZ_CHECK(settings.cpu_device_count >= 1 && settings.cpu_device_count <= RH_MAX_DEVICES);
    FUZZ_CHECK(settings.cpu_device_bytes <= RH_MAX_BYTES);
    FUZZ_CHECK(settings.visible_count <= RH_MAX_DEVICES);
    for (int i = 0; i < settings.visible_count; i++)
        FUZZ_CHECK(settings.visible[i] >= 0 && settings.visible[i] < RH_MAX_DEVICES);
    return 0;
}
