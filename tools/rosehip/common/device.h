// Who a device is, in terms that mean the same under every runtime.
#pragma once

#include <stdbool.h>

#include "base/status.h"

typedef struct {
    char name[256];
    char uuid[40];
    char pci[32]; // Empty for a CPU device, which is on no bus.
} device_identity;

rh_status device_identify(int ordinal, device_identity *identity);

static inline bool device_is_gpu(const device_identity *identity) {
    return identity->pci[0] != '\0';
}

// Makes the device current in this thread. A bad number is RH_BAD_ARGUMENT.
rh_status device_select(int ordinal);
