// Names, obtains and releases each kind of memory.
#include "common/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/host.h"
#include "base/util.h"
#include "common/values.h"

static const char *const names[KIND_COUNT] = {
    [KIND_NONE] = "",         [KIND_DEVICE] = "device",         [KIND_PAGEABLE] = "pageable",
    [KIND_PINNED] = "pinned", [KIND_REGISTERED] = "registered", [KIND_MANAGED] = "managed",
    [KIND_PEER] = "peer",
};

const char *kind_name(memory_kind kind) {
    return names[kind];
}

static rh_status take_kind(char *item, void *set) {
    for (memory_kind kind = KIND_DEVICE; kind < KIND_COUNT; kind++) {
        if (strcasecmp(item, names[kind]) == 0) {
            *(kind_set *)set |= 1U << kind;
            return RH_OK;
        }
    }
    return rh_fail(RH_BAD_ARGUMENT,
                   "'%s' is not one of device, pageable, pinned, registered, managed and peer",
                   item);
}

rh_status kind_set_parse(const char *text, kind_set *set) {
    return list_for_each(text, take_kind, set);
}

bool kind_on_device(memory_kind kind) {
    return kind == KIND_DEVICE || kind == KIND_MANAGED || kind == KIND_PEER;
}

hipMemcpyKind kind_direction(memory_kind from, memory_kind to) {
    if (kind_on_device(from))
        return kind_on_device(to) ? hipMemcpyDeviceToDevice : hipMemcpyDeviceToHost;
    return kind_on_device(to) ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
}

rh_status memory_check_room(size_t size) {
    const size_t available = rh_host_memory_available();
    if (size <= available)
        return RH_OK;
    return rh_fail(RH_NO_MEMORY, "%zu MiB of host memory are needed, and %zu are available",
                   size / RH_MIB, available / RH_MIB);
}

rh_status memory_acquire(memory_kind kind, size_t size, void **block) {
    if (kind == KIND_MANAGED)
        return CALL(MallocManaged, (block, size, hipMemAttachGlobal));
    if (kind_on_device(kind))
        return CALL(Malloc, (block, size));
    RH_TRY(memory_check_room(size));
    if (kind == KIND_PINNED)
        return CALL(HostMalloc, (block, size, 0));
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return rh_fail(RH_NO_MEMORY, "cannot map %zu bytes: %s", size, strerror(errno));
    const rh_status status = kind == KIND_REGISTERED ? CALL(HostRegister, (pages, size, 0)) : RH_OK;
    if (status == RH_OK)
        *block = pages;
    else
        munmap(pages, size);
    return status;
}

rh_status memory_release(memory_kind kind, void *block, size_t size) {
    if (kind_on_device(kind))
        return CALL(Free, (block));
    if (kind == KIND_PINNED)
        return CALL(HostFree, (block));
    if (kind == KIND_REGISTERED)
        TRY_CALL(HostUnregister, (block));
    munmap(block, size);
    return RH_OK;
}
