// Reads sysfs for what hwloc does not keep: a link's best speed and width, and the bound driver.
#include "info/pci.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/machine.h"

#define CLASS_DISPLAY 0x03
#define CLASS_ACCELERATOR 0x12

// hwloc's variable for reading another machine's copy of /sys moves these files with its own.
static const char *root(void) {
    const char *moved = getenv("HWLOC_FSROOT");
    return moved != NULL ? moved : "";
}

#define DEVICES "%s/sys/bus/pci/devices"

static double read_number(const char *address, const char *name, double missing) {
    const machine_text line = machine_read(DEVICES "/%s/%s", root(), address, name);
    char *end = NULL;
    const double number = strtod(line.text, &end); // It takes hexadecimal too.
    return end != line.text ? number : missing;
}

pci_slot pci_slot_read(const char *address) {
    return (pci_slot){.numa_node = (int)read_number(address, "numa_node", -1),
                      .speed = read_number(address, "current_link_speed", 0),
                      .best_speed = read_number(address, "max_link_speed", 0),
                      .width = (int)read_number(address, "current_link_width", 0),
                      .best_width = (int)read_number(address, "max_link_width", 0),
                      .port_speed = read_number(address, "../max_link_speed", 0)};
}

static void visit_if_gpu(const char *address, pci_gpu_fn *visit, void *context) {
    const unsigned long class = (unsigned long)read_number(address, "class", 0) >> 16;
    if (class != CLASS_DISPLAY && class != CLASS_ACCELERATOR)
        return;
    pci_gpu gpu = {.vendor = (unsigned long)read_number(address, "vendor", 0)};
    snprintf(gpu.address, sizeof gpu.address, "%s", address);
    char link[PATH_MAX];
    char driver[PATH_MAX];
    snprintf(link, sizeof link, DEVICES "/%s/driver", root(), address);
    if (realpath(link, driver) != NULL)
        snprintf(gpu.driver, sizeof gpu.driver, "%s", basename(driver));
    visit(&gpu, context);
}

void pci_for_each_gpu(pci_gpu_fn *visit, void *context) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, DEVICES, root());
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        visit_if_gpu(entries[i]->d_name, visit, context);
        free(entries[i]);
    }
    free((void *)entries);
}
