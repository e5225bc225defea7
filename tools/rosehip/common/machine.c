// Reads the machine's names and settings.
#include "common/machine.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/host.h"

machine_text machine_read(const char *format, ...) {
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    machine_text line = {""};
    FILE *file = fopen(path, "re");
    if (file != NULL) {
        (void)fscanf(file, "%255[^\n]", line.text);
        fclose(file);
    }
    return line;
}

machine_text machine_host_name(void) {
    machine_text name = {""};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

machine_text machine_system(void) {
    struct utsname system = {0};
    uname(&system);
    machine_text name;
    snprintf(name.text, sizeof name.text, "%s %s", system.sysname, system.release);
    return name;
}

machine_text machine_cpu_name(void) {
    machine_text name;
    rh_host_cpu_name(name.text, sizeof name.text);
    return name;
}

machine_text machine_huge_pages(void) {
    machine_text mode = {"never"};
    const machine_text modes = machine_read("/sys/kernel/mm/transparent_hugepage/enabled");
    const char *chosen = strchr(modes.text, '[');
    if (chosen != NULL && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1)
        (void)sscanf(chosen, "[%15[a-z]", mode.text);
    return mode;
}

rh_status machine_load_topology(hwloc_topology_t *topology) {
    hwloc_topology_t loaded = NULL;
    if (hwloc_topology_init(&loaded) == 0 && hwloc_topology_load(loaded) == 0) {
        *topology = loaded;
        return RH_OK;
    }
    const rh_status status =
        rh_fail(RH_SYSTEM_ERROR, "cannot read the machine's topology: %s", strerror(errno));
    if (loaded != NULL)
        hwloc_topology_destroy(loaded);
    return status;
}
