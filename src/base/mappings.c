#include "base/mappings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { READABLE = 1, WRITABLE = 2, SHARED = 8 };

// The argument of PROCMAP_QUERY, from Linux 6.11, which older systems' headers lack.
typedef struct {
    uint64_t size, query_flags, address;
    uint64_t start, end, flags;
    uint64_t unused[7];
} mapping;

#define QUERY_MAPPING _IOWR('f', 17, mapping)

// Reads on through the text, which is sorted, to the mapping that holds the address.
static bool scan(FILE *maps, mapping *query) {
    char text[64];
    while (fscanf(maps, " %63[^\n]%*[^\n]", text) == 1) {
        char *rest;
        query->start = strtoull(text, &rest, 16);
        query->end = strtoull(rest + 1, &rest, 16);
        query->flags = (rest[1] == 'r' ? READABLE : 0) | (rest[2] == 'w' ? WRITABLE : 0) |
                       (rest[4] == 's' ? SHARED : 0);
        if (query->end > query->address)
            return query->start <= query->address;
    }
    return false;
}

static bool find(FILE *maps, mapping *query) {
    if (ioctl(fileno(maps), QUERY_MAPPING, query) == 0)
        return true;
    return errno != ENOENT && scan(maps, query);
}

static rh_status walk(FILE *maps, uintptr_t address, uintptr_t end, rh_mapping_traits *out) {
    *out = (rh_mapping_traits){.writable = true};
    while (address < end) {
        mapping query = {.size = sizeof query, .address = address};
        if (!find(maps, &query))
            return rh_fail(RH_BAD_ARGUMENT, "nothing is mapped at 0x%" PRIxPTR, address);
        if ((query.flags & READABLE) == 0)
            return rh_fail(RH_BAD_ARGUMENT, "the page at 0x%" PRIxPTR " has no access", address);
        out->writable &= (query.flags & WRITABLE) != 0;
        out->shared |= (query.flags & SHARED) != 0;
        address = query.end;
    }
    return RH_OK;
}

rh_status rh_mappings_inspect(const void *base, size_t size, rh_mapping_traits *out) {
    if (size > UINTPTR_MAX - (uintptr_t)base)
        return rh_fail(RH_BAD_ARGUMENT, "%zu bytes at %p pass the last address", size, base);
    // Opened each time: a kept descriptor would describe the parent after fork.
    FILE *maps = fopen("/proc/self/maps", "re");
    if (maps == NULL)
        return rh_fail(errno == ENOMEM ? RH_NO_MEMORY : RH_SYSTEM_ERROR,
                       "cannot open /proc/self/maps: %s", strerror(errno));
    const rh_status status = walk(maps, (uintptr_t)base, (uintptr_t)base + size, out);
    (void)fclose(maps);
    return status;
}
