#include "common/tree.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

rh_status tree_path(const char *relative, char *path, size_t size) {
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL)
        return rh_fail(RH_SYSTEM_ERROR, "cannot find this program's file: %s", strerror(errno));
    if ((size_t)snprintf(path, size, "%s/%s", dirname(dirname(self)), relative) >= size)
        return rh_fail(RH_SYSTEM_ERROR, "the path of %s is too long", relative);
    return RH_OK;
}

rh_status tree_load_plug_in(const char *name, const char *symbol, void **address) {
    char relative[64];
    char path[PATH_MAX];
    snprintf(relative, sizeof relative, "lib/rosehip/%s.so", name);
    RH_TRY(tree_path(relative, path, sizeof path));
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (library == NULL || (*address = dlsym(library, symbol)) == NULL)
        return rh_fail(RH_NOT_FOUND, "cannot load %s", dlerror());
    return RH_OK;
}
