// Tells a program and the children that it forks how much of each device the others use.
//
// Each keeps its counts in a slot of a memory file that fork hands down, and holds a record lock on
// that slot, which the kernel drops however the process ends. An exec leaves the family, so
// programs that merely run side by side never see each other. With no file or no slot, a process is
// alone.
#include "backend/cpu/cpu.h"

#include "base/descriptors.h"
#include "base/host.h"
#include "base/util.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SLOTS 256

// A child starts at 0, so it goes below that when it frees what it inherited.
typedef struct {
    atomic_ptrdiff_t used[RH_MAX_DEVICES];
} slot;

// Changed only at the start, and in a child that has just been forked.
static struct {
    slot *slots; // NULL with no file.
    int descriptor;
    struct stat identity;
    bool started;
    size_t inherited[RH_MAX_DEVICES];
} family;

static void create_file(void) {
    const size_t size = SLOTS * sizeof(slot);
    if (!rh_host_allows_file(size))
        return;
    const int file = rh_descriptor_lift(memfd_create("rosehip-family", MFD_CLOEXEC));
    if (file < 0)
        return;
    void *slots = ftruncate(file, (off_t)size) == 0 && fstat(file, &family.identity) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    if (slots == MAP_FAILED) {
        close(file);
        return;
    }
    family.descriptor = file;
    family.slots = slots;
}

static void found_family(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_file);
}

// A daemon closes every descriptor, and the number then goes to some file of its own.
static bool has_file(void) {
    struct stat now;
    return family.slots != NULL && fstat(family.descriptor, &now) == 0 &&
           now.st_dev == family.identity.st_dev && now.st_ino == family.identity.st_ino;
}

static struct flock lock_on(int index) {
    return (struct flock){.l_type = F_WRLCK, .l_start = index, .l_len = 1};
}

static slot *claim_slot(void) {
    if (!has_file())
        return NULL;
    for (int index = 0; index < SLOTS; index++) {
        struct flock lock = lock_on(index);
        if (fcntl(family.descriptor, F_SETLK, &lock) == 0)
            return &family.slots[index];
    }
    return NULL;
}

static void take_place(void) {
    if (!family.started)
        return;
    slot *own = claim_slot();
    for (int unit = 0; unit < RH_MAX_DEVICES; unit++) {
        if (own != NULL)
            own->used[unit] = 0;
        rh_budget *budget = rh_cpu_budget(unit);
        budget->published = own != NULL ? &own->used[unit] : NULL;
        family.inherited[unit] = budget->used;
    }
}

// A program may fork before its first call.
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(found_family, NULL, take_place);
}

void rh_cpu_family_join(void) {
    found_family();
    family.started = true;
    take_place();
}

// No process is shown a lock of its own.
static bool is_held_by_another(int index) {
    struct flock lock = lock_on(index);
    return fcntl(family.descriptor, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

size_t rh_cpu_used_by_others(int unit) {
    size_t total = 0;
    if (!has_file())
        return 0;
    for (int index = 0; index < SLOTS; index++) {
        const ptrdiff_t used = family.slots[index].used[unit];
        if (used > 0 && is_held_by_another(index))
            total += rh_min((size_t)used, RH_MAX_BYTES);
    }
    // What came through fork is in this process's budget already.
    return total - rh_min(total, rh_min(family.inherited[unit], rh_cpu_budget(unit)->used));
}
