// Writes a draft beside the named file, and renames it once it is whole.
#include "common/output.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static rh_status cannot_write(rh_status status, const char *path) {
    return rh_fail(status, "cannot write '%s': %s", path, strerror(errno));
}

static bool is_stream(const char *path) {
    struct stat old;
    return stat(path, &old) == 0 && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode);
}

rh_status output_check(const char *path) {
    if (is_stream(path)) // Opening and closing a pipe would end its reader.
        return RH_OK;
    output trial;
    RH_TRY(output_open(path, &trial));
    output_abandon(&trial);
    return RH_OK;
}

rh_status output_open(const char *path, output *out) {
    *out = (output){0};
    if (realpath(path, out->path) == NULL) // A link keeps pointing where it did.
        snprintf(out->path, sizeof out->path, "%s", path);
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    // For a folder, an empty name or a read-only file, fopen gives the reason.
    if (*path == '\0' || (exists && (!S_ISREG(old.st_mode) || access(path, W_OK) != 0))) {
        out->file = fopen(path, "we");
    } else {
        snprintf(out->draft, sizeof out->draft, "%s.%d.draft", out->path, getpid());
        out->file = fopen(out->draft, "wxe");
        if (out->file != NULL && exists)
            fchmod(fileno(out->file), old.st_mode & ACCESSPERMS);
    }
    return out->file != NULL ? RH_OK : cannot_write(RH_BAD_ARGUMENT, path);
}

rh_status output_commit(output *out) {
    const bool written = !ferror(out->file);
    if (fclose(out->file) == 0 && written &&
        (out->draft[0] == '\0' || rename(out->draft, out->path) == 0))
        return RH_OK;
    const rh_status status = cannot_write(RH_SYSTEM_ERROR, out->path);
    unlink(out->draft);
    return status;
}

void output_abandon(output *out) {
    fclose(out->file);
    unlink(out->draft);
}

// Of the file, or else of the folder that would hold it.
static bool identify(const char *path, struct stat *out) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(basename(path) - path), path);
    return stat(path, out) == 0 ? S_ISREG(out->st_mode) : stat(folder, out) == 0;
}

bool output_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return identify(a, &first) && identify(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino &&
           (S_ISREG(first.st_mode) || strcmp(basename(a), basename(b)) == 0);
}
