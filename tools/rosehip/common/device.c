// Selects and identifies a device of the open runtime.
#include "common/device.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/runtime.h"

static void format_uuid(const hipUUID *uuid, char *text) {
    for (size_t i = 0; i < sizeof uuid->bytes; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        text += snprintf(text, 3, "%02x", (unsigned char)uuid->bytes[i]);
    }
}

rh_status device_identify(int ordinal, device_identity *identity) {
    *identity = (device_identity){0};
    hipUUID uuid = {0};
    TRY_CALL(DeviceGetName, (identity->name, sizeof identity->name - 1, ordinal));
    TRY_CALL(DeviceGetUuid, (&uuid, ordinal));
    TRY_CALL(DeviceGetPCIBusId, (identity->pci, sizeof identity->pci - 1, ordinal));
    format_uuid(&uuid, identity->uuid);
    int on_host = 0;
    if (runtime.is_rosehip)
        TRY_CALL(DeviceGetAttribute,
                 (&on_host, hipDeviceAttributeDirectManagedMemAccessFromHost, ordinal));
    if (on_host)
        identity->pci[0] = '\0';
    for (char *letter = identity->pci; *letter != '\0'; letter++)
        *letter = (char)tolower((unsigned char)*letter); // As sysfs and lspci spell it.
    return RH_OK;
}

rh_status device_select(int ordinal) {
    int count = 0;
    TRY_CALL(GetDeviceCount, (&count));
    if (ordinal >= count)
        return rh_fail(RH_BAD_ARGUMENT, "there is no device %d: the last is %d", ordinal,
                       count - 1);
    return CALL(SetDevice, (ordinal));
}
