// Opening HSA, and what it reports of the system, its agents and their pools.
#include "conformance/hsa_test.h"

#include <stdlib.h>
#include <string.h>

RH_TEST_ALONE(hsa_counts_its_opens_and_closing_it_leaves_hip_working) {
    uint16_t major;
    hsa_signal_t signal;
    HSA_EXPECT(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &major), ERROR_NOT_INITIALIZED);
    test_round_trip(4096);
    HSA_EXPECT(hsa_signal_create(0, 0, NULL, &signal), ERROR_NOT_INITIALIZED);
    HSA_OK(hsa_init());
    HSA_OK(hsa_init());
    HSA_OK(hsa_shut_down());
    HSA_OK(hsa_system_get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &major));
    HSA_OK(hsa_shut_down());
    HSA_EXPECT(hsa_shut_down(), ERROR_NOT_INITIALIZED);
    test_round_trip(4096);
    HSA_OK(hsa_amd_memory_pool_free(test_hsa_allocate(test_hsa()->device, 1)));
}

RH_TEST_ALONE(hsa_with_every_device_hidden_has_the_cpu_agent_alone) {
    setenv("HIP_VISIBLE_DEVICES", "-1", 1);
    RH_EXPECT(test_hsa()->gpu_count == 0, "%d GPU agents", test_hsa()->gpu_count);
    HSA_OK(hsa_signal_destroy(test_signal(1)));
}

RH_TEST_ALONE(hsa_refuses_to_open_on_a_bad_setting) {
    setenv("ROSEHIP_DEVICES", "abacus", 1);
    HSA_EXPECT(hsa_init(), ERROR);
    RH_EXPECT(test_printed("abacus"), "the log does not name the value");
    HSA_EXPECT(hsa_shut_down(), ERROR_NOT_INITIALIZED);
}

typedef enum { OF_SYSTEM, OF_AGENT, OF_POOL, OF_REGION, OF_ISA } subject;

// Each row has the widths of attributes with consecutive numbers.
static const struct {
    subject of;
    uint32_t first;
    uint8_t widths[26];
} runs[] = {
    {OF_SYSTEM, 0, {2, 2, 8, 8, 8, 4, 4, 128}},
    {OF_SYSTEM, 0x200, {8, 1, 1, 1, 1, 1, 1, 2, 2}},
    {OF_AGENT, 0, {64, 64, 4, 4, 4, 4,  4, 6,   4, 12, 4, 4, 4,
                   4,  4,  4, 4, 4, 16, 8, 128, 2, 2,  4, 1}},
    {OF_AGENT, 0xA000, {4, 4, 4, 4, 4, 4, 4, 4, 4, 64, 4, 4, 4, 4, 16, 4, 1, 21, 4, 1, 4, 8, 8}},
    {OF_AGENT, 0xA107, {4, 4, 4, 4, 4}},
    {OF_AGENT, 0xA110, {4, 4, 4, 8, 8, 8, 8, 8, 32}},
    {OF_POOL, 0, {4, 4, 8}},
    {OF_POOL, 5, {1, 8, 8}},
    {OF_POOL, 15, {1, 8, 4, 8}},
    {OF_REGION, 0, {4, 4, 8}},
    {OF_REGION, 4, {8, 1, 8, 8, 4}},
    {OF_REGION, 0xA000, {1, 8, 4, 4}},
    {OF_ISA, 0, {4, sizeof "amdgcn-amd-amdhsa--gfx1100", 4, 4, 4, 2, 2, 3, 3, 1}},
    {OF_ISA, 12, {6, 4, 12}},
    {OF_ISA, 16, {8, 4}},
};

static hsa_status_t query(subject of, uint32_t attribute, void *value) {
    const test_hsa_system *hsa = test_hsa();
    hsa_isa_t isa;
    HSA_OK(hsa_agent_get_info(hsa->gpu, HSA_AGENT_INFO_ISA, &isa));
    switch (of) {
    case OF_SYSTEM:
        return hsa_system_get_info(attribute, value);
    case OF_AGENT:
        return hsa_agent_get_info(hsa->gpu, attribute, value);
    case OF_POOL:
        return hsa_amd_memory_pool_get_info(hsa->device, attribute, value);
    case OF_REGION:
        return hsa_region_get_info((hsa_region_t){hsa->kernarg.handle}, attribute, value);
    case OF_ISA:
        break;
    }
    return hsa_isa_get_info_alt(isa, attribute, value);
}

// A byte was written if either of two fillings has changed.
static size_t written_bytes(subject of, uint32_t attribute) {
    static const uint8_t fillings[] = {0x5A, 0xA5};
    size_t width = 0;
    for (size_t i = 0; i < RH_COUNT(fillings); i++) {
        _Alignas(8) uint8_t value[160];
        memset(value, fillings[i], sizeof value);
        HSA_EXPECT(query(of, attribute, value), SUCCESS);
        for (size_t at = width; at < sizeof value; at++)
            width = value[at] != fillings[i] ? at + 1 : width;
    }
    return width;
}

RH_TEST(hsa_writes_each_attribute_at_its_exact_width) {
    for (size_t i = 0; i < RH_COUNT(runs); i++) {
        for (uint32_t j = 0; runs[i].widths[j] != 0; j++) {
            test_context("subject %d, attribute %#x", runs[i].of, runs[i].first + j);
            const size_t width = written_bytes(runs[i].of, runs[i].first + j);
            RH_EXPECT(width == runs[i].widths[j], "%zu bytes were written", width);
        }
        HSA_EXPECT(query(runs[i].of, 0x7777, (uint64_t[1]){0}), ERROR_INVALID_ARGUMENT);
        HSA_EXPECT(query(runs[i].of, runs[i].first, NULL), ERROR_INVALID_ARGUMENT);
    }
}

RH_TEST(each_hip_device_is_a_gpu_agent_with_a_coarse_grained_pool) {
    const test_hsa_system *hsa = test_hsa();
    hipDeviceProp_t device;
    char name[64];
    uint32_t flags;
    size_t size;
    HIP_OK(hipGetDeviceProperties(&device, 0));
    RH_EXPECT(hsa->gpu_count == test_device_count(), "%d GPU agents", hsa->gpu_count);
    RH_EXPECT(hsa->host.handle != 0 && hsa->kernarg.handle != 0, "the CPU agent lacks a pool");
    HSA_OK(query(OF_AGENT, HSA_AGENT_INFO_NAME, name));
    RH_EXPECT(strcmp(name, strtok(device.gcnArchName, ":")) == 0, "the name is %s", name);
    HSA_OK(query(OF_AGENT, HSA_AMD_AGENT_INFO_PRODUCT_NAME, name));
    RH_EXPECT(strncmp(name, device.name, 63) == 0, "the product is %s", name);
    HSA_OK(query(OF_POOL, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    HSA_OK(query(OF_POOL, HSA_AMD_MEMORY_POOL_INFO_SIZE, &size));
    RH_EXPECT(flags == 4 && size == device.totalGlobalMem, "flags %u, size %zu", flags, size);
}

static hsa_status_t read_uuid(hsa_agent_t agent, void *last) {
    char uuid[21];
    HSA_OK(hsa_agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_UUID, uuid));
    RH_EXPECT(strcmp(uuid, last) != 0, "two agents are %s", uuid);
    memcpy(last, uuid, sizeof uuid);
    return HSA_STATUS_SUCCESS;
}

RH_TEST(agents_have_uuids_of_their_own) {
    test_hsa();
    HSA_OK(hsa_iterate_agents(read_uuid, (char[21]){0}));
}

static hsa_status_t stop_at_agent(hsa_agent_t agent, void *count) {
    (void)agent;
    ++*(int *)count;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t take_isa(hsa_isa_t isa, void *out) {
    *(hsa_isa_t *)out = isa;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t find_kernarg(hsa_region_t region, void *unused) {
    (void)unused;
    uint32_t flags;
    HSA_OK(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
    return flags & HSA_REGION_GLOBAL_FLAG_KERNARG ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static hsa_status_t check_cache(hsa_cache_t cache, void *sizes) {
    uint8_t level;
    uint32_t size;
    HSA_OK(hsa_cache_get_info(cache, HSA_CACHE_INFO_LEVEL, &level));
    HSA_OK(hsa_cache_get_info(cache, HSA_CACHE_INFO_SIZE, &size));
    ((uint32_t *)sizes)[level - 1] -= size;
    return HSA_STATUS_SUCCESS;
}

RH_TEST(iterations_visit_what_the_attributes_report_and_return_a_break) {
    const test_hsa_system *hsa = test_hsa();
    int count = 0;
    hsa_isa_t isa;
    hsa_isa_t named;
    uint32_t sizes[4];
    HSA_EXPECT(hsa_iterate_agents(stop_at_agent, &count), INFO_BREAK);
    RH_EXPECT(count == 1, "%d agents were visited", count);
    HSA_EXPECT(hsa_agent_iterate_regions(hsa->gpu, find_kernarg, NULL), INFO_BREAK);
    HSA_EXPECT(hsa_agent_iterate_isas(hsa->cpu, take_isa, &isa), SUCCESS);
    HSA_EXPECT(hsa_agent_iterate_isas(hsa->gpu, take_isa, &isa), INFO_BREAK);
    HSA_OK(hsa_isa_from_name("amdgcn-amd-amdhsa--gfx1100", &named));
    RH_EXPECT(named.handle == isa.handle, "the name gives another instruction set");
    HSA_EXPECT(hsa_isa_from_name("gfx0", &named), ERROR_INVALID_ISA_NAME);
    HSA_OK(hsa_agent_get_info(hsa->cpu, HSA_AGENT_INFO_CACHE_SIZE, sizes));
    HSA_OK(hsa_agent_iterate_caches(hsa->cpu, check_cache, sizes));
    EXPECT_BYTES(sizes, (uint32_t[4]){0}, sizeof sizes);
}

static hsa_status_t read_wavefront(hsa_wavefront_t wavefront, void *size) {
    HSA_EXPECT(hsa_wavefront_get_info(wavefront, 1, size), ERROR_INVALID_ARGUMENT);
    HSA_OK(hsa_wavefront_get_info(wavefront, HSA_WAVEFRONT_INFO_SIZE, size));
    return HSA_STATUS_INFO_BREAK;
}

RH_TEST(an_instruction_set_agrees_with_its_agent) {
    const hsa_isa_info_t wavefront_size = HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE;
    const hsa_agent_t gpu = test_hsa()->gpu;
    hsa_isa_t isa;
    uint32_t sizes[2] = {0}, conventions;
    uint16_t policies[] = {0xFF, 0xFFF};
    hsa_round_method_t method = 0;
    bool compatible = false;
    HSA_OK(hsa_agent_get_info(gpu, HSA_AGENT_INFO_ISA, &isa));
    HSA_EXPECT(hsa_isa_iterate_wavefronts(isa, read_wavefront, &sizes[0]), INFO_BREAK);
    HSA_OK(hsa_isa_get_info(isa, wavefront_size, 0, &sizes[1]));
    RH_EXPECT(sizes[0] == 32 && sizes[1] == 32, "wavefronts of %u and %u", sizes[0], sizes[1]);
    HSA_OK(hsa_isa_get_info(isa, HSA_ISA_INFO_CALL_CONVENTION_COUNT, 0, &conventions));
    HSA_EXPECT(hsa_isa_get_info(isa, wavefront_size, conventions, sizes), ERROR_INVALID_INDEX);
    HSA_OK(hsa_agent_get_exception_policies(gpu, HSA_PROFILE_BASE, &policies[0]));
    HSA_OK(hsa_isa_get_exception_policies(isa, HSA_PROFILE_BASE, &policies[1]));
    RH_EXPECT(policies[0] == policies[1], "policies %#x and %#x", policies[0], policies[1]);
    HSA_EXPECT(hsa_agent_get_exception_policies(gpu, 2, policies), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_isa_get_exception_policies(isa, 2, policies), ERROR_INVALID_ARGUMENT);
    HSA_OK(hsa_isa_get_round_method(isa, HSA_FP_TYPE_32, HSA_FLUSH_MODE_NON_FTZ, &method));
    HSA_OK(hsa_isa_compatible(isa, isa, &compatible));
    RH_EXPECT(method == HSA_ROUND_METHOD_SINGLE && compatible, "method %d", method);
    HSA_EXPECT(hsa_isa_get_round_method(isa, 3, HSA_FLUSH_MODE_FTZ, &method),
               ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_isa_compatible((hsa_isa_t){0}, isa, &compatible), ERROR_INVALID_ISA);
    HSA_EXPECT(hsa_wavefront_get_info((hsa_wavefront_t){0}, 0, sizes), ERROR_INVALID_WAVEFRONT);
}

RH_TEST(extensions_have_names_and_none_is_supported) {
    const hsa_agent_t gpu = test_hsa()->gpu;
    const char *name = "";
    uint16_t minor;
    bool supported[] = {true, true, true};
    HSA_OK(hsa_extension_get_name(HSA_EXTENSION_IMAGES, &name));
    RH_EXPECT(strcmp(name, "HSA_EXTENSION_IMAGES") == 0, "the name is %s", name);
    HSA_OK(hsa_system_extension_supported(HSA_EXTENSION_IMAGES, 1, 0, &supported[0]));
    HSA_OK(
        hsa_system_major_extension_supported(HSA_EXTENSION_AMD_LOADER, 1, &minor, &supported[1]));
    HSA_OK(
        hsa_agent_major_extension_supported(HSA_EXTENSION_IMAGES, gpu, 1, &minor, &supported[2]));
    EXPECT_BYTES(supported, (bool[3]){0}, sizeof supported);
    HSA_EXPECT(hsa_extension_get_name(0x100, &name), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_system_extension_supported(0x100, 1, 0, supported), ERROR_INVALID_ARGUMENT);
}

RH_TEST(an_agents_coherency_type_reads_back) {
    const hsa_agent_t gpu = test_hsa()->last_gpu;
    for (int coherent = 0; coherent < 2; coherent++) {
        const hsa_amd_coherency_type_t wanted =
            coherent ? HSA_AMD_COHERENCY_TYPE_COHERENT : HSA_AMD_COHERENCY_TYPE_NONCOHERENT;
        hsa_amd_coherency_type_t type;
        HSA_OK(hsa_amd_coherency_set_type(gpu, wanted));
        HSA_EXPECT(hsa_amd_coherency_set_type(gpu, 2), ERROR_INVALID_ARGUMENT);
        HSA_OK(hsa_amd_coherency_get_type(gpu, &type));
        RH_EXPECT(type == wanted, "type %d, not %d", type, wanted);
    }
}

RH_TEST(a_pool_is_one_hop_from_each_other_agent_that_can_reach_it) {
    const test_hsa_system *hsa = test_hsa();
    const bool on_cpu = test_running_on() == TEST_ON_CPU;
    const struct {
        hsa_agent_t agent;
        hsa_amd_memory_pool_t pool;
        hsa_amd_memory_pool_access_t access;
        uint32_t hops;
    } rows[] = {
        {hsa->cpu, hsa->host, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT, 0},
        {hsa->gpu, hsa->host, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT, 1},
        {hsa->gpu, hsa->device, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT, 0},
        {hsa->cpu, hsa->device,
         on_cpu ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
         on_cpu},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        uint32_t answers[2];
        hsa_amd_memory_pool_link_info_t link = {0};
        for (uint32_t attribute = 0; attribute < 3; attribute++)
            HSA_OK(hsa_amd_agent_memory_pool_get_info(rows[i].agent, rows[i].pool, attribute,
                                                      attribute < 2 ? (void *)&answers[attribute]
                                                                    : &link));
        RH_EXPECT(answers[0] == rows[i].access && answers[1] == rows[i].hops &&
                      (link.numa_distance > 0) == rows[i].hops,
                  "row %zu: access %u, %u hops", i, answers[0], answers[1]);
    }
}

RH_TEST(made_up_hsa_handles_and_absent_calls_are_refused) {
    const test_hsa_system *hsa = test_hsa();
    uint64_t value;
    hsa_queue_t *queue;
    hsa_executable_t executable;
    bool supported = true;
    HSA_EXPECT(hsa_agent_get_info((hsa_agent_t){0}, 0, &value), ERROR_INVALID_AGENT);
    HSA_EXPECT(hsa_agent_get_info((hsa_agent_t){hsa->last_gpu.handle + 1}, 0, &value),
               ERROR_INVALID_AGENT);
    HSA_EXPECT(hsa_amd_memory_pool_get_info((hsa_amd_memory_pool_t){hsa->last_device.handle + 1}, 0,
                                            &value),
               ERROR_INVALID_MEMORY_POOL);
    HSA_EXPECT(hsa_region_get_info((hsa_region_t){0}, 0, &value), ERROR_INVALID_REGION);
    HSA_EXPECT(hsa_isa_get_info_alt((hsa_isa_t){0}, 0, &value), ERROR_INVALID_ISA);
    HSA_EXPECT(hsa_cache_get_info((hsa_cache_t){0}, 0, &value), ERROR_INVALID_CACHE);
    HSA_EXPECT(hsa_queue_create(hsa->gpu, 64, 0, NULL, NULL, 0, 0, &queue), ERROR_NOT_SUPPORTED);
    HSA_EXPECT(hsa_executable_create_alt(0, 0, NULL, &executable), ERROR_NOT_SUPPORTED);
    HSA_OK(hsa_agent_extension_supported(HSA_EXTENSION_IMAGES, hsa->gpu, 1, 0, &supported));
    RH_EXPECT(!supported, "images are reported");
}
