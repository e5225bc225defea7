// Describes the CPU devices, and fills the table.
#include "backend/cpu/cpu.h"

#include "base/host.h"
#include "base/util.h"
#include "base/workers.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

// Programs size their host buffers by the device's, often several times over. So all the devices
// together get a quarter of the host's memory.
#define HOST_MEMORY_SHARE 4

// Figures that a processor does not report, but that programs divide by.
#define NOMINAL_CLOCK_KHZ 1000000 // The rate at which kernels' clocks count.
#define NOMINAL_BUS_BITS 128

static rh_budget budgets[RH_MAX_DEVICES];

void rh_cpu_start(const rh_settings *settings) {
    const size_t share =
        rh_host_memory_total() / HOST_MEMORY_SHARE / (size_t)settings->cpu_device_count;
    const size_t bytes = settings->cpu_device_bytes != 0 ? settings->cpu_device_bytes : share;
    for (int unit = 0; unit < settings->cpu_device_count; unit++) {
        budgets[unit].size = rh_round_down(bytes, RH_HUGE_PAGE_BYTES);
        rh_cpu_heap_init(unit);
    }
    rh_cpu_family_join();
}

rh_budget *rh_cpu_budget(int unit) {
    return &budgets[unit];
}

static rh_status describe(int unit, rh_device_info *out) {
    *out = (rh_device_info){
        .pci_bus = unit, // Programs tell devices apart by their PCI addresses.
        .memory_bytes = budgets[unit].size,
        .granule_bytes = RH_PAGE_BYTES,
        .compute_units = (int)rh_workers_width(),
        .copy_engines = 1,
        .clock_khz = NOMINAL_CLOCK_KHZ,
        .memory_clock_khz = NOMINAL_CLOCK_KHZ,
        .memory_bus_bits = NOMINAL_BUS_BITS,
        .cache_bytes = (int)sysconf(_SC_LEVEL2_CACHE_SIZE),
        .max_block = {RH_CPU_THREADS_PER_BLOCK, RH_CPU_THREADS_PER_BLOCK, RH_CPU_THREADS_PER_BLOCK},
        .max_grid = {INT_MAX, UINT16_MAX + 1, UINT16_MAX + 1},
        .max_pitch = INT_MAX,
        .max_threads_per_block = RH_CPU_THREADS_PER_BLOCK,
        .max_threads_per_unit = RH_CPU_THREADS_PER_UNIT,
        .max_blocks_per_unit = RH_CPU_BLOCKS_PER_UNIT,
        .registers_per_block = RH_CPU_REGISTERS,
        .registers_per_unit = RH_CPU_REGISTERS,
        .shared_bytes_per_block = RH_CPU_SHARED_BYTES,
        .shared_bytes_per_unit = RH_CPU_SHARED_BYTES,
        .constant_bytes = INT_MAX,
    };
    rh_host_cpu_name(out->name, sizeof out->name);
    // HIP's UUIDs are text: sixteen hexadecimal digits.
    static const char digits[] = "0123456789abcdef";
    memset(out->uuid, '0', sizeof out->uuid);
    out->uuid[0] = 'c';
    out->uuid[14] = (uint8_t)digits[unit / 16];
    out->uuid[15] = (uint8_t)digits[unit % 16];
    return RH_OK;
}

// A CPU device needs no set-up, and reaches all of the process's memory as it is.

static rh_status open_device(int unit) {
    (void)unit;
    return RH_OK;
}

static bool can_reach(int unit, int peer) {
    return unit != peer;
}

static rh_status reach(int unit, int peer) {
    (void)unit, (void)peer;
    return RH_OK;
}

static rh_status pin(int unit, void *base, size_t size, bool writable) {
    (void)unit, (void)base, (void)size, (void)writable;
    return RH_OK;
}

static void unpin(int unit, void *base) {
    (void)unit, (void)base;
}

const rh_backend rh_cpu_backend = {
    .name = "cpu",
    .is_host = true,
    .describe = describe,
    .open = open_device,
    .can_reach = can_reach,
    .reach = reach,
    .bound_heap = rh_cpu_heap_bound,
    .empty_heap = rh_cpu_heap_empty,
    .acquire = rh_cpu_acquire,
    .release = rh_cpu_release,
    .free_bytes = rh_cpu_free_bytes,
    .budget = rh_cpu_budget,
    .used_by_others = rh_cpu_used_by_others,
    .pin = pin,
    .unpin = unpin,
    .reserve = rh_cpu_reserve,
    .unreserve = rh_cpu_unreserve,
    .physical_create = rh_cpu_physical_create,
    .physical_destroy = rh_cpu_physical_destroy,
    .map = rh_cpu_map,
    .unmap = rh_cpu_unmap,
    .protect = rh_cpu_protect,
    .share = rh_cpu_share,
    .unshare = rh_cpu_unshare,
    .attach = rh_cpu_attach,
    .detach = rh_cpu_detach,
    .physical_export = rh_cpu_physical_export,
    .physical_import = rh_cpu_physical_import,
    .queue_create = rh_cpu_queue_create,
    .queue_destroy = rh_cpu_queue_destroy,
    .submit = rh_cpu_submit,
    .marker_create = rh_cpu_marker_create,
    .marker_destroy = rh_cpu_marker_destroy,
    .marker_query = rh_cpu_marker_query,
    .marker_wait = rh_cpu_marker_wait,
    .marker_elapsed = rh_cpu_marker_elapsed,
    .code_load = rh_cpu_code_load,
    .code_unload = rh_cpu_code_unload,
    .code_variable = rh_cpu_code_variable,
    .kernel_usage = rh_cpu_kernel_usage,
    .kernel_occupancy = rh_cpu_kernel_occupancy,
};
