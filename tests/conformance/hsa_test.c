#include "conformance/hsa_test.h"

bool test_hsa_check(const char *file, int line, const char *call, hsa_status_t got,
                    hsa_status_t wanted) {
    const char *texts[] = {"an unknown status", "an unknown status"};
    hsa_status_string(got, &texts[0]);
    hsa_status_string(wanted, &texts[1]);
    if (got != wanted)
        test_complain(file, line, texts[1], "%s gave %s", call, texts[0]);
    return got == wanted;
}

static test_hsa_system found;

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *unused) {
    (void)unused;
    uint32_t flags;
    hsa_amd_memory_pool_location_t location;
    HSA_OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    HSA_OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_LOCATION, &location));
    hsa_amd_memory_pool_t *first = flags == 3 ? &found.kernarg : &found.host;
    if (location == HSA_AMD_MEMORY_POOL_LOCATION_GPU) {
        found.last_device = pool;
        first = &found.device;
    }
    if (first->handle == 0)
        *first = pool;
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t note_agent(hsa_agent_t agent, void *unused) {
    hsa_device_type_t type;
    HSA_OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type == HSA_DEVICE_TYPE_CPU)
        found.cpu = agent;
    else if (found.gpu_count++ == 0)
        found.gpu = agent;
    found.last_gpu = agent;
    return hsa_amd_agent_iterate_memory_pools(agent, note_pool, unused);
}

const test_hsa_system *test_hsa(void) {
    if (found.cpu.handle == 0) {
        HSA_OK(hsa_init());
        HSA_OK(hsa_iterate_agents(note_agent, NULL));
    }
    return &found;
}

uint8_t *test_hsa_allocate(hsa_amd_memory_pool_t pool, size_t size) {
    void *block;
    HSA_OK(hsa_amd_memory_pool_allocate(pool, size, 0, &block));
    return block;
}

hsa_amd_pointer_info_t test_hsa_describe(const void *address) {
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    HSA_OK(hsa_amd_pointer_info(address, &info, NULL, NULL, NULL));
    return info;
}

hsa_signal_t test_signal(hsa_signal_value_t value) {
    hsa_signal_t signal;
    test_hsa();
    HSA_OK(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

hsa_signal_value_t test_signal_finish(hsa_signal_t signal) {
    return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                     HSA_WAIT_STATE_BLOCKED);
}
