#include "core/ipc_board.h"

#include "base/descriptors.h"
#include "base/host.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

// A file's name is this, its kind and its serial. The number rises when a board's layout changes.
#define NAME_START "rosehip1-"
#define TEXT_BYTES 64

static const char *const kind_names[] = {
    [RH_BOARD_SPAN] = "memory",
    [RH_BOARD_EVENT] = "event",
    [RH_BOARD_SIGNAL] = "signal",
    [RH_BOARD_POOL] = "pool",
};

typedef struct {
    char text[TEXT_BYTES];
} short_text;

static short_text path_of(pid_t process, int descriptor) {
    short_text path;
    snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", process, descriptor);
    return path;
}

static bool read_serial(rh_board_kind kind, pid_t process, int descriptor, uint64_t *serial) {
    char target[TEXT_BYTES] = "";
    char start[TEXT_BYTES];
    const int length = snprintf(start, sizeof start, "/memfd:" NAME_START "%s-", kind_names[kind]);
    if (readlink(path_of(process, descriptor).text, target, sizeof target - 1) < 0 ||
        strncmp(target, start, (size_t)length) != 0)
        return false;
    *serial = strtoull(target + length, NULL, 16);
    return true;
}

bool rh_board_is_held(rh_board_kind kind, const rh_board_address *address) {
    uint64_t serial;
    return read_serial(kind, address->process, address->descriptor, &serial) &&
           serial == address->serial;
}

rh_board_address rh_board_address_of(const rh_board *board) {
    return (rh_board_address){getpid(), board->descriptor, board->serial};
}

static rh_status system_failure(const char *step) {
    return rh_fail(RH_NO_MEMORY, "cannot %s a shared file: %s", step, strerror(errno));
}

// Takes the descriptor over, even when it fails.
static rh_status map_board(int descriptor, uint64_t serial, rh_board *out) {
    void *page = mmap(NULL, RH_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (page != MAP_FAILED) {
        *out = (rh_board){descriptor, serial, page};
        return RH_OK;
    }
    const rh_status status = system_failure("map");
    close(descriptor);
    return status;
}

rh_status rh_board_create(rh_board_kind kind, size_t extra_bytes, rh_board *out) {
    const size_t size = RH_PAGE_BYTES + extra_bytes;
    if (!rh_host_allows_file(size))
        return rh_fail(RH_NO_MEMORY, "sharing %zu bytes exceeds the limit on file sizes", size);
    uint64_t serial;
    if (getrandom(&serial, sizeof serial, 0) < 0)
        return system_failure("name");
    char name[TEXT_BYTES];
    snprintf(name, sizeof name, NAME_START "%s-%" PRIx64, kind_names[kind], serial);
    const int descriptor = rh_descriptor_lift(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (descriptor < 0)
        return system_failure("create");
    if (fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 && ftruncate(descriptor, (off_t)size) == 0 &&
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        return map_board(descriptor, serial, out);
    const rh_status status = system_failure("size");
    close(descriptor);
    return status;
}

static rh_status refuse(rh_board_kind kind, const rh_board_address *address, int error) {
    if (error == EMFILE || error == ENFILE || error == ENOMEM)
        return system_failure("open");
    if (error == EACCES || error == EPERM)
        return rh_fail(RH_BAD_ARGUMENT, "process %d belongs to another user, or is not dumpable",
                       address->process);
    return rh_fail(RH_BAD_ARGUMENT,
                   "the handle names no live %s: it is damaged, or process %d has let go or ended",
                   kind_names[kind], address->process);
}

// A stale address may name any file, and opening a device or a pipe has effects. So the file is
// first held by its path alone, and opened once it has proved to be the board.
rh_status rh_board_open(rh_board_kind kind, const rh_board_address *address, rh_board *out) {
    const int held = open(path_of(address->process, address->descriptor).text, O_PATH | O_CLOEXEC);
    if (held < 0)
        return refuse(kind, address, errno);
    const rh_board_address here = {getpid(), held, address->serial};
    struct stat file;
    int descriptor = -1;
    if (!rh_board_is_held(kind, &here) || fstat(held, &file) != 0)
        errno = ENOENT;
    else if (file.st_uid != geteuid()) // The kernel lets root through.
        errno = EACCES;
    else
        descriptor = rh_descriptor_lift(open(path_of(here.process, held).text, O_RDWR | O_CLOEXEC));
    const rh_status status =
        descriptor < 0 ? refuse(kind, address, errno) : map_board(descriptor, address->serial, out);
    close(held);
    return status;
}

rh_status rh_board_open_descriptor(rh_board_kind kind, int descriptor, rh_board *out) {
    rh_board_address address = {getpid(), descriptor, 0};
    if (!read_serial(kind, address.process, descriptor, &address.serial))
        return rh_fail(RH_BAD_ARGUMENT, "descriptor %d is no exported %s", descriptor,
                       kind_names[kind]);
    return rh_board_open(kind, &address, out);
}

void rh_board_close(rh_board *board) {
    munmap(board->page, RH_PAGE_BYTES);
    close(board->descriptor);
}
