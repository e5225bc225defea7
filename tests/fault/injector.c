// Makes the runtime's requests to the system fail.
#include "fault/injector.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

static atomic_long requests_left;
static atomic_bool armed, lasts, fired;

void fault_arm(size_t nth, bool lasting) {
    requests_left = (long)nth;
    lasts = lasting;
    fired = false;
    armed = true;
}

bool fault_disarm(void) {
    armed = false;
    return fired;
}

static bool fails(void) {
    const long left = armed ? --requests_left : 1;
    if (left > 0 || (left < 0 && !lasts))
        return false;
    fired = true;
    errno = ENOMEM;
    return true;
}

// CMakeLists.txt reads the names from the lines below.
#define WRAP(name, type, failure, parameters, arguments)      \
    type __real_##name parameters;                            \
    type __wrap_##name parameters;                            \
    type __wrap_##name parameters {                           \
        return fails() ? (failure) : __real_##name arguments; \
    }

typedef int comparison(const void *, const void *);
typedef void *thread_main(void *);

// clang-format off
WRAP(malloc, void *, NULL, (size_t size), (size))
WRAP(calloc, void *, NULL, (size_t count, size_t size), (count, size))
WRAP(realloc, void *, NULL, (void *block, size_t size), (block, size))
WRAP(aligned_alloc, void *, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(tsearch, void *, NULL, (const void *key, void **root, comparison *by), (key, root, by))
WRAP(memfd_create, int, -1, (const char *name, unsigned flags), (name, flags))
WRAP(mmap, void *, MAP_FAILED, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
WRAP(pthread_create, int, EAGAIN,
     (pthread_t *thread, const pthread_attr_t *attributes, thread_main *main, void *argument),
     (thread, attributes, main, argument))
// clang-format on
