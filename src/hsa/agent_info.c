// The attributes of agents. One that describes a part of AMD's hardware that no device has reads 0.
#include "base/clock.h"
#include "base/host.h"
#include "core/memory.h"
#include "core/modules.h"
#include "hsa/agents.h"
#include "hsa/caches.h"
#include "hsa/copies.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

#define NAME_BYTES 64
#define UUID_BYTES 21

static hsa_status_t put_name(void *value, const char *name) {
    memset(value, 0, NAME_BYTES);
    memcpy(value, name, strnlen(name, NAME_BYTES - 1));
    return HSA_STATUS_SUCCESS;
}

// ROCm's form has 16 digits: a CPU device's own, or the first half of an NVIDIA device's bytes.
static hsa_status_t put_uuid(char *value, const rh_device *device) {
    if (device == NULL)
        return RH_HSA_PUT(value, char[sizeof "CPU-XX"], "CPU-XX");
    uint64_t half;
    memcpy(&half, device->info.uuid, sizeof half);
    if (device->backend->is_host)
        snprintf(value, UUID_BYTES, "GPU-%.16s", (const char *)device->info.uuid);
    else
        snprintf(value, UUID_BYTES, "GPU-%016" PRIx64, be64toh(half));
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t put_available(void *value, rh_device *device) {
    size_t free_bytes;
    size_t total_bytes;
    if (device == NULL)
        return RH_HSA_PUT(value, uint64_t, rh_host_memory_available());
    RH_HSA_TRY(
        rh_hsa_result("hsa_agent_get_info", rh_memory_info(device, &free_bytes, &total_bytes)));
    return RH_HSA_PUT(value, uint64_t, free_bytes);
}

// Returns false for an attribute that is no uint32_t.
static bool read_number(const rh_device *device, const rh_device_info *info, uint32_t attribute,
                        int *out) {
    const bool gpu = device != NULL;
    switch (attribute) {
#define NUMBER(name, number)  \
    case HSA_##name:          \
        *out = (int)(number); \
        return true
        NUMBER(AGENT_INFO_DEVICE, gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
        NUMBER(AGENT_INFO_PROFILE, gpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
        NUMBER(AGENT_INFO_MACHINE_MODEL, HSA_MACHINE_MODEL_LARGE);
        NUMBER(AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
        NUMBER(AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES,
               1 << HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
        NUMBER(AGENT_INFO_WAVEFRONT_SIZE, gpu ? rh_device_warp_size(device) : 0);
        NUMBER(AGENT_INFO_WORKGROUP_MAX_SIZE, info->max_threads_per_block);
        NUMBER(AGENT_INFO_GRID_MAX_SIZE, gpu ? UINT32_MAX : 0);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
        NUMBER(AMD_AGENT_INFO_DRIVER_UID, rh_agent_node(device));
        NUMBER(AMD_AGENT_INFO_CACHELINE_SIZE, RH_CACHE_LINE);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
        NUMBER(AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT, info->compute_units);
        NUMBER(AMD_AGENT_INFO_MAX_WAVES_PER_CU,
               gpu ? info->max_threads_per_unit / rh_device_warp_size(device) : 0);
        NUMBER(AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, info->clock_khz / 1000);
        NUMBER(AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, info->memory_clock_khz / 1000);
        NUMBER(AMD_AGENT_INFO_MEMORY_WIDTH, info->memory_bus_bits);
        NUMBER(AMD_AGENT_INFO_DOMAIN, info->pci_domain);
        NUMBER(AMD_AGENT_INFO_BDFID, info->pci_bus << 8 | info->pci_device << 3);
        NUMBER(AMD_AGENT_INFO_NUM_SDMA_ENG, gpu ? RH_ENGINE_COUNT : 0);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
        NUMBER(AMD_AGENT_INFO_NUM_XCC, gpu);
#undef NUMBER
    case HSA_AGENT_INFO_FEATURE: // No agent takes packets.
    case HSA_AGENT_INFO_QUEUES_MAX:
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    case HSA_AGENT_INFO_QUEUE_TYPE:
    case HSA_AGENT_INFO_FBARRIER_MAX_SIZE:
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
    case HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID:
    case HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS:
    case HSA_AMD_AGENT_INFO_UCODE_VERSION:
    case HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION:
    case HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG:
    case HSA_AMD_AGENT_INFO_IOMMU_SUPPORT:
        *out = 0;
        return true;
    }
    return false;
}

static const char *vendor_of(const rh_device *device) {
    return device == NULL || device->backend->is_host ? "CPU" : "NVIDIA";
}

static hsa_status_t put_attribute(rh_device *device, const rh_device_info *info, uint32_t attribute,
                                  void *value) {
    const bool gpu = device != NULL;
    const uint32_t grid = gpu ? UINT32_MAX : 0;
    int number;
    if (read_number(device, info, attribute, &number))
        return RH_HSA_PUT(value, int, number);
    switch (attribute) {
    case HSA_AGENT_INFO_NAME:
        return put_name(value, gpu ? rh_architecture_name(rh_device_architecture(device)).text
                                   : info->name);
    case HSA_AGENT_INFO_VENDOR_NAME:
        return put_name(value, vendor_of(device));
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        return put_name(value, info->name);
    case HSA_AMD_AGENT_INFO_UUID:
        return put_uuid(value, device);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
        return put_available(value, device);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
        return RH_HSA_PUT(value, uint16_t, 1);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        return RH_HSA_PUT(value, uint16_t[3], (uint16_t)info->max_block[0],
                          (uint16_t)info->max_block[1], (uint16_t)info->max_block[2]);
    case HSA_AGENT_INFO_GRID_MAX_DIM:
        return RH_HSA_PUT(value, hsa_dim3_t, grid, grid, grid);
    case HSA_AGENT_INFO_CACHE_SIZE:
        return RH_HSA_PUT(value, uint32_t[RH_CACHE_LEVELS], rh_cache_bytes(device, 1),
                          rh_cache_bytes(device, 2), rh_cache_bytes(device, 3),
                          rh_cache_bytes(device, 4));
    case HSA_AGENT_INFO_ISA:
        return RH_HSA_PUT(value, hsa_isa_t, gpu ? RH_ISA_HANDLE : 0);
    case HSA_AMD_AGENT_INFO_NEAREST_CPU:
        return RH_HSA_PUT(value, hsa_agent_t, gpu ? rh_agent_handle(NULL).handle : 0);
    case HSA_AGENT_INFO_EXTENSIONS:
        return hsa_system_get_info(HSA_SYSTEM_INFO_EXTENSIONS, value);
    case HSA_AGENT_INFO_FAST_F16_OPERATION:
        return RH_HSA_PUT(value, bool, gpu && !device->backend->is_host);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
        return RH_HSA_PUT(value, bool, !gpu);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
        return RH_HSA_PUT(value, bool, false);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH:
        return RH_HSA_PUT(value, hsa_amd_hdp_flush_t, NULL, NULL);
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
        return RH_HSA_PUT(value, uint64_t, RH_SECOND);
    case HSA_AMD_AGENT_INFO_CLOCK_COUNTERS: {
        const uint64_t now = rh_now();
        return RH_HSA_PUT(value, hsa_amd_clock_counters_t, now, now, now, RH_SECOND);
    }
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
    case HSA_AMD_AGENT_INFO_AQL_EXTENSIONS:
    case HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX:
    case HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT:
        return RH_HSA_PUT(value, uint64_t, 0);
    }
    return RH_HSA_NO_ATTRIBUTE("hsa_agent_get_info", attribute);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
    rh_device *device;
    RH_HSA_TRY(rh_agent_find(__func__, agent, &device));
    RH_HSA_NEED(value);
    if (device != NULL)
        return put_attribute(device, &device->info, attribute, value);
    rh_device_info host = {.compute_units = (int)rh_host_cpu_count()};
    rh_host_cpu_name(host.name, sizeof host.name);
    return put_attribute(NULL, &host, attribute, value);
}
