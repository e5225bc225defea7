#include "base/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int copy_above_streams(int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int rh_descriptor_lift(int opened) {
    if (opened < 0 || opened > STDERR_FILENO)
        return opened;
    const int moved = copy_above_streams(opened);
    close(opened);
    return moved;
}

rh_status rh_descriptor_copy(int descriptor, int *out) {
    const int copy = copy_above_streams(descriptor);
    if (copy < 0)
        return rh_fail(RH_NO_MEMORY, "cannot make a descriptor: %s", strerror(errno));
    *out = copy;
    return RH_OK;
}
