#include "core/observer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const rh_observer *rh_observing;

void *rh_observer_map_log(const char *variable, size_t size) {
    const char *path = secure_getenv(variable);
    const int file = path != NULL ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    struct stat facts;
    void *log = MAP_FAILED;
    if (fstat(file, &facts) == 0 && (size_t)facts.st_size == size)
        log = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return log != MAP_FAILED ? log : NULL;
}
