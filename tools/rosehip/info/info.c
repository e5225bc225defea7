// `rosehip info`: prints the host and each device.
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/host.h"
#include "base/util.h"
#include "common/command.h"
#include "common/device.h"
#include "common/hsa.h"
#include "common/machine.h"
#include "common/runtime.h"
#include "common/values.h"
#include "info/advice.h"

static const char documentation[] =
    "Lists the devices with their memory pools, NUMA placement and PCIe link, and gives advice on "
    "whatever will cost speed. Where a GPU is not in use, it says why.\v"
    "Examples:\n"
    "  rosehip info\n"
    "  ROSEHIP_DEVICES=cpu:2 rosehip info\n"
    "\nExit status:\n"
    "  0 there is a device, 2 bad usage, 3 the runtime could not start";

#define FIELD "  %-15s"

static short_text gibibytes(size_t bytes) {
    return format_figure((double)bytes / (double)RH_GIB);
}

static void print_pools(const pool_list *pools, bool on_host, int device) {
    for (const pool_facts *pool = pools->items; pool != pools->items + pools->count; pool++)
        if (pool->on_host == on_host && (on_host || pool->device == device))
            printf(FIELD "%s GiB, %s-grained%s%s\n", "HSA pool", gibibytes(pool->size).text,
                   pool->coarse_grained ? "coarse" : "fine",
                   pool->for_kernel_arguments ? ", for kernel arguments" : "",
                   pool->open_to_all ? ", open to all devices" : "");
}

static void print_host(hwloc_topology_t topology) {
    printf("rosehip " RH_VERSION " on %s\n", machine_host_name().text);
    printf(FIELD "%s\n", "System", machine_system().text);
    printf(FIELD "%s, %u of %d CPUs usable\n", "Processor", machine_cpu_name().text,
           rh_host_cpu_count(), hwloc_bitmap_weight(hwloc_topology_get_complete_cpuset(topology)));
    printf(FIELD "%s GiB, %s available\n", "Memory", gibibytes(rh_host_memory_total()).text,
           gibibytes(rh_host_memory_available()).text);
    hwloc_obj_t node = NULL;
    while ((node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node)) != NULL) {
        char cpus[256];
        hwloc_bitmap_list_snprintf(cpus, sizeof cpus, node->cpuset);
        printf(FIELD "%u: %s GiB, CPUs %s\n", "NUMA node", node->os_index,
               gibibytes(node->attr->numanode.local_memory).text, cpus);
    }
    printf(FIELD "%s\n", "Huge pages", machine_huge_pages().text);
    struct rlimit locked = {0};
    getrlimit(RLIMIT_MEMLOCK, &locked);
    printf(FIELD "%s\n", "Locked memory",
           locked.rlim_cur == RLIM_INFINITY ? "unlimited" : format_size(locked.rlim_cur).text);
}

static void print_slot(const pci_slot *slot) {
    if (slot->numa_node >= 0)
        printf(FIELD "%d\n", "NUMA node", slot->numa_node);
    else
        printf(FIELD "not reported\n", "NUMA node");
    if (slot->width > 0 && slot->best_width > 0)
        printf(FIELD "%g GT/s x%d now, %g GT/s x%d at best\n", "PCIe link", slot->speed,
               slot->width, slot->best_speed, slot->best_width);
    else
        printf(FIELD "not reported\n", "PCIe link");
}

static rh_status print_device(int ordinal, const pool_list *pools, device_identity *identity) {
    RH_TRY(device_select(ordinal));
    RH_TRY(device_identify(ordinal, identity));
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    TRY_CALL(MemGetInfo, (&free_bytes, &total_bytes));
    printf("\nDevice %d: %s\n", ordinal, identity->name);
    printf(FIELD "%s\n", "Back end", device_is_gpu(identity) ? "NVIDIA" : "CPU");
    printf(FIELD "%s\n", "UUID", identity->uuid);
    printf(FIELD "%s GiB, %s free\n", "Memory", gibibytes(total_bytes).text,
           gibibytes(free_bytes).text);
    print_pools(pools, false, ordinal);
    if (device_is_gpu(identity)) {
        printf(FIELD "%s\n", "PCI address", identity->pci);
        const pci_slot slot = pci_slot_read(identity->pci);
        print_slot(&slot);
    }
    return RH_OK;
}

static rh_status print_devices(device_list *devices) {
    RH_TRY(runtime_open(RUNTIME_OWN));
    int count = 0;
    TRY_CALL(GetDeviceCount, (&count));
    pool_list pools;
    RH_TRY(hsa_list_pools(&pools));
    print_pools(&pools, true, 0);
    devices->items = command_allocate((size_t)count, sizeof *devices->items);
    for (; devices->count < count; devices->count++)
        RH_TRY(print_device(devices->count, &pools, &devices->items[devices->count]));
    return RH_OK;
}

exit_code info_main(int argc, char **argv) {
    static const struct argp parser = {.doc = documentation};
    argp_parse(&parser, argc, argv, 0, NULL, NULL);
    hwloc_topology_t topology = NULL;
    const rh_status status = machine_load_topology(&topology);
    if (status != RH_OK)
        return command_report(status);
    print_host(topology);
    fflush(stdout);
    device_list devices = {0};
    const exit_code code = command_report(print_devices(&devices));
    advice_print(&devices, topology);
    free(devices.items);
    hwloc_topology_destroy(topology);
    return code;
}
