// Finds what will cost speed on this machine, and why a GPU was not picked up.
#include "info/advice.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/host.h"
#include "base/settings.h"
#include "base/util.h"
#include "common/machine.h"
#include "common/values.h"

// Fewer threads than this cannot fill a PCIe 4 link from pageable memory.
#define ENOUGH_CPUS 8
#define ENOUGH_LOCKED_BYTES RH_GIB

static size_t advice_count;

__attribute__((format(printf, 1, 2))) static void advise(const char *format, ...) {
    fputs(advice_count++ == 0 ? "\nAdvice\n  - " : "  - ", stdout);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

// Why an NVIDIA GPU that its driver holds is no device, or NULL when nothing here explains it.
static const char *software_cause(void) {
    const rh_settings *settings = rh_settings_get();
    if (settings->problem[0] != '\0')
        return settings->problem;
    if (settings->devices == RH_DEVICES_CPU)
        return "ROSEHIP_DEVICES asks for the CPU";
    if (settings->hides_devices)
        return "HIP_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES hides the devices that it does not "
               "name";
    if (getenv("CUDA_VISIBLE_DEVICES") != NULL)
        return "CUDA_VISIBLE_DEVICES is set, and hides the GPUs that it does not name";
    if (dlopen("libcuda.so.1", RTLD_LAZY) == NULL)
        return "libcuda.so.1 does not load. Install the driver's libraries, or start the "
               "container with its GPUs";
    return NULL;
}

typedef struct {
    const device_list *devices;
    int nvidia_count;
} census;

static void explain_unused(const pci_gpu *gpu, void *context) {
    census *found = context;
    if (gpu->vendor == PCI_VENDOR_AMD)
        advise("The AMD GPU at %s is not in use: rosehip has no back end for it.", gpu->address);
    if (gpu->vendor != PCI_VENDOR_NVIDIA)
        return;
    found->nvidia_count++;
    for (int i = 0; i < found->devices->count; i++)
        if (strcmp(found->devices->items[i].pci, gpu->address) == 0)
            return;
    if (strcmp(gpu->driver, "nvidia") != 0) {
        advise("The NVIDIA GPU at %s is not in use: its kernel driver is %s, and must be nvidia.",
               gpu->address, gpu->driver[0] != '\0' ? gpu->driver : "missing");
        return;
    }
    const char *cause = software_cause();
    if (cause == NULL && access("/dev/nvidiactl", R_OK | W_OK) != 0)
        cause =
            errno == ENOENT ? "/dev/nvidiactl is missing" : "this user may not use /dev/nvidia*";
    advise("The NVIDIA GPU at %s is not in use: %s.", gpu->address,
           cause != NULL ? cause : "its driver does not offer it. See nvidia-smi and dmesg");
}

static void advise_on_missing_gpus(const device_list *devices, bool has_gpu) {
    census found = {.devices = devices};
    pci_for_each_gpu(explain_unused, &found);
    if (has_gpu || found.nvidia_count > 0)
        return;
    if (rh_settings_get()->devices == RH_DEVICES_CPU)
        advise("No GPU was sought: ROSEHIP_DEVICES asks for the CPU.");
    else
        advise("No GPU is in use: the PCI bus shows none of NVIDIA's.");
}

static void advise_on_slot(int ordinal, const pci_slot *slot, hwloc_topology_t topology) {
    if (slot->width > 0 && slot->width < slot->best_width)
        advise("Device %d has %d of its %d PCIe lanes, and copies will be as much slower. Reseat "
               "it, or use a wider slot.",
               ordinal, slot->width, slot->best_width);
    // The present speed says little, since an idle GPU slows its link to save power.
    if (slot->port_speed > 0 && slot->port_speed < slot->best_speed)
        advise("Device %d could run at %g GT/s, but its PCIe port offers %g.", ordinal,
               slot->best_speed, slot->port_speed);
    hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topology, (unsigned)slot->numa_node);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (node != NULL && hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) > 1 &&
        hwloc_get_cpubind(topology, cpus, 0) == 0 && !hwloc_bitmap_isincluded(cpus, node->cpuset))
        advise("Device %d is on NUMA node %d, and this process may run on others. Copies are "
               "fastest under 'numactl --cpunodebind=%d --membind=%d'.",
               ordinal, slot->numa_node, slot->numa_node, slot->numa_node);
    hwloc_bitmap_free(cpus);
}

static void advise_on_host(bool has_gpu) {
    if (strcmp(machine_huge_pages().text, "never") == 0)
        advise("Transparent huge pages are off, which slows pinned allocation and large copies. "
               "Write 'madvise' to /sys/kernel/mm/transparent_hugepage/enabled.");
    if (has_gpu && rh_host_cpu_count() < ENOUGH_CPUS)
        advise("Threads share out pageable and host copies, and this process may use only %u of "
               "the %d or more CPUs that those need for full speed.",
               rh_host_cpu_count(), ENOUGH_CPUS);
    struct rlimit locked;
    if (has_gpu && getrlimit(RLIMIT_MEMLOCK, &locked) == 0 && locked.rlim_cur < ENOUGH_LOCKED_BYTES)
        advise("Locked memory is limited to %s. If pinning memory fails, as it does for network "
               "cards that share it, raise 'ulimit -l'.",
               format_size(locked.rlim_cur).text);
    const rh_settings *settings = rh_settings_get();
    if (settings->direct)
        advise("ROSEHIP_DIRECT turns the fast paths off.");
    else if (!settings->defer_pinning)
        advise("HSA_USE_SVM=0 pins at registration, even memory that is never used.");
}

void advice_print(const device_list *devices, hwloc_topology_t topology) {
    const bool has_gpu = devices->count > 0 && device_is_gpu(&devices->items[0]);
    if (rh_settings_get()->problem[0] != '\0')
        advise("%s.", rh_settings_get()->problem);
    advise_on_missing_gpus(devices, has_gpu);
    for (int i = 0; has_gpu && i < devices->count; i++) {
        const pci_slot slot = pci_slot_read(devices->items[i].pci);
        advise_on_slot(i, &slot, topology);
    }
    advise_on_host(has_gpu);
    if (advice_count == 0)
        puts("\nNothing was found that will cost speed.");
}
