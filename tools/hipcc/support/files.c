// Whole files, and the places where hipcc finds and keeps them.
#include "support/files.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *scratch;

bytes file_try_read(const char *path) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (file == NULL)
        return (bytes){0};
    char *data = NEW(char, (size_t)status.st_size + 1);
    const size_t size = fread(data, 1, (size_t)status.st_size, file);
    fclose(file);
    return (bytes){data, size};
}

bytes file_read(const char *path) {
    errno = EINVAL;
    const bytes content = file_try_read(path);
    if (content.data == NULL)
        fail("cannot read '%s': %s", path, strerror(errno));
    return content;
}

void file_write(const char *path, bytes content) {
    FILE *file = text_equals(path, "-") ? stdout : fopen(path, "wb");
    if (file == NULL || fwrite(content.data, 1, content.size, file) != content.size ||
        fclose(file) != 0)
        fail("cannot write '%s': %s", path, strerror(errno));
}

const char *tree_path(const char *relative) {
    static const char *root;
    if (root == NULL) {
        char *program = realpath("/proc/self/exe", NULL);
        if (program == NULL)
            fail("cannot find this program's folder: %s", strerror(errno));
        root = dirname(dirname(program));
    }
    return *relative == '\0' ? root : text_format("%s/%s", root, relative);
}

void scratch_create(void) {
    const char *folder = getenv("TMPDIR");
    if (folder == NULL || *folder == '\0')
        folder = P_tmpdir;
    scratch = text_format("%s/hipcc-XXXXXX", folder);
    if (mkdtemp(scratch) == NULL)
        fail("cannot make a temporary folder in '%s': %s", folder, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(void) {
    nftw(scratch, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static unsigned count;
    return text_format("%s/%d-%u-%s", scratch, getpid(), count++, name);
}
