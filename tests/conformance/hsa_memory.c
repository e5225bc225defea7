// HSA's memory: pools, locks, pointer queries, virtual memory and sharing.
#include "conformance/hsa_test.h"
#include "conformance/peer.h"

#include <stdlib.h>
#include <unistd.h>

RH_TEST(a_pools_block_is_page_aligned_and_is_described_to_hsa_and_hip_alike) {
    const test_hsa_system *hsa = test_hsa();
    const struct {
        hsa_amd_memory_pool_t pool;
        hsa_agent_t owner;
        uint32_t flags;
        hipMemoryType type;
    } rows[] = {{hsa->host, hsa->cpu, 2, hipMemoryTypeHost},
                {hsa->kernarg, hsa->cpu, 3, hipMemoryTypeHost},
                {hsa->last_device, hsa->last_gpu, 4, hipMemoryTypeDevice}};
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        test_context("flags %u", rows[i].flags);
        uint8_t *small = test_hsa_allocate(rows[i].pool, 1);
        uint8_t *block = test_hsa_allocate(rows[i].pool, 5000);
        RH_EXPECT(((uintptr_t)small | (uintptr_t)block) % 4096 == 0, "a block is not aligned");
        const hsa_amd_pointer_info_t info = test_hsa_describe(block + 4999);
        RH_EXPECT(info.type == HSA_EXT_POINTER_TYPE_HSA && info.agentBaseAddress == block &&
                      info.sizeInBytes == 8192 && info.agentOwner.handle == rows[i].owner.handle &&
                      info.global_flags == rows[i].flags,
                  "the description is wrong");
        hipPointerAttribute_t attributes;
        HIP_OK(hipPointerGetAttributes(&attributes, block));
        RH_EXPECT(attributes.type == rows[i].type, "HIP sees type %d", attributes.type);
        HSA_OK(hsa_memory_free(small));
        HIP_OK(hipFree(block));
        RH_EXPECT(test_hsa_describe(block).type == HSA_EXT_POINTER_TYPE_UNKNOWN,
                  "it outlived its free");
    }
}

RH_TEST(bad_pool_allocations_and_frees_are_refused) {
    const hsa_amd_memory_pool_t pools[] = {test_hsa()->host, test_hsa()->device};
    for (size_t i = 0; i < RH_COUNT(pools); i++) {
        size_t most;
        void *block;
        HSA_OK(
            hsa_amd_memory_pool_get_info(pools[i], HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE, &most));
        HSA_EXPECT(hsa_amd_memory_pool_allocate(pools[i], 0, 0, &block), ERROR_INVALID_ARGUMENT);
        HSA_EXPECT(hsa_amd_memory_pool_allocate(pools[i], 1, 0, NULL), ERROR_INVALID_ARGUMENT);
        HSA_EXPECT(hsa_amd_memory_pool_allocate(pools[i], 1, 0x100, &block),
                   ERROR_INVALID_ARGUMENT);
        HSA_EXPECT(hsa_amd_memory_pool_allocate(pools[i], most + 4096, 0, &block),
                   ERROR_INVALID_ALLOCATION);
        HSA_EXPECT(hsa_amd_memory_pool_allocate(pools[i], SIZE_MAX, 0, &block),
                   ERROR_INVALID_ALLOCATION);
        HSA_OK(hsa_memory_allocate((hsa_region_t){pools[i].handle}, 8192, &block));
        HSA_EXPECT(hsa_amd_memory_pool_free((char *)block + 4096), ERROR_INVALID_ALLOCATION);
        HSA_OK(hsa_amd_memory_pool_free(block));
        HSA_EXPECT(hsa_amd_memory_pool_free(block), ERROR_INVALID_ALLOCATION);
        HSA_EXPECT(hsa_amd_memory_pool_free(&most), ERROR_INVALID_ALLOCATION);
    }
    HSA_OK(hsa_amd_memory_pool_free(NULL));
}

static size_t available(void) {
    uint64_t bytes;
    HSA_OK(hsa_agent_get_info(test_hsa()->gpu, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_AVAIL,
                              &bytes));
    return bytes;
}

RH_TEST_ALONE(most_of_a_gpu_pool_fits_in_one_block_and_counts_as_used) {
    test_start_with_memory(256 * MIB);
    const size_t before = available();
    const size_t size = before / 4 * 3;
    void *block = test_hsa_allocate(test_hsa()->device, size);
    void *second;
    RH_EXPECT(available() <= before - size, "%zu of %zu bytes are left", available(), before);
    HSA_EXPECT(hsa_amd_memory_pool_allocate(test_hsa()->device, size, 0, &second),
               ERROR_OUT_OF_RESOURCES);
    HSA_OK(hsa_amd_memory_pool_free(block));
    test_hsa_allocate(test_hsa()->device, size);
}

static uint32_t count_reaching(const void *address) {
    hsa_amd_pointer_info_t info = {.size = 8, .sizeInBytes = 77};
    uint32_t count;
    hsa_agent_t *agents;
    HSA_OK(hsa_amd_pointer_info(address, &info, malloc, &count, &agents));
    RH_EXPECT(info.size == 8 && info.sizeInBytes == 77, "a short struct was overrun");
    free(agents);
    return count;
}

RH_TEST_ALONE(allowing_access_lets_another_agents_kernels_in) {
    const test_hsa_system *hsa = test_hsa();
    test_need_two_devices();
    uint8_t *block = test_hsa_allocate(hsa->last_device, 4096);
    RH_EXPECT(count_reaching(&block) == 0 && count_reaching(block) == 1, "too many agents reach");
    RH_EXPECT(count_reaching(test_hsa_allocate(hsa->host, 1)) == (uint32_t)hsa->gpu_count + 1,
              "pinned memory is closed to some");
    HSA_EXPECT(hsa_amd_agents_allow_access(1, &hsa->gpu, NULL, &block), ERROR_INVALID_ALLOCATION);
    HSA_OK(hsa_amd_agents_allow_access(2, (hsa_agent_t[]){hsa->cpu, hsa->gpu}, NULL, block));
    RH_EXPECT(count_reaching(block) == 2, "the guest is not listed");
    HIP_OK(test_launch_store((uint32_t *)block, 42, NULL));
    HIP_OK(hipDeviceSynchronize());
    EXPECT_BYTES(block, &(uint32_t){42}, 4);
}

RH_TEST_ALONE(locks_nest_and_kernels_reach_locked_memory) {
    uint8_t *pool_block = test_hsa_allocate(test_hsa()->host, 4096);
    uint8_t *pages = test_map(4 * TEST_PAGE_BYTES);
    void *outer;
    void *inner;
    HSA_OK(hsa_amd_memory_lock(pages, 8192, NULL, 0, &outer));
    HSA_OK(hsa_amd_memory_lock_to_pool(pages + 100, 4, NULL, 0, test_hsa()->host, 0, &inner));
    HSA_EXPECT(hsa_amd_memory_lock(pages + 4096, 8192, NULL, 0, &outer), ERROR_RESOURCE_BUSY);
    HSA_OK(hsa_amd_memory_unlock(pages));
    const hsa_amd_pointer_info_t info = test_hsa_describe(pages + 100);
    RH_EXPECT(info.type == HSA_EXT_POINTER_TYPE_LOCKED && info.hostBaseAddress == pages,
              "the inner lock was lost");
    HIP_OK(test_launch_store(inner, 42, NULL));
    HSA_OK(hsa_amd_memory_unlock(pages + 100));
    EXPECT_BYTES(pages + 100, &(uint32_t){42}, 4);
    RH_EXPECT(test_hsa_describe(pages).type == HSA_EXT_POINTER_TYPE_UNKNOWN, "it is still locked");
    HSA_EXPECT(hsa_amd_memory_unlock(pages), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_amd_memory_lock(pages, 0, NULL, 0, &outer), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_amd_memory_lock_to_pool(pages, 1, NULL, 0, test_hsa()->device, 0, &outer),
               ERROR_INVALID_MEMORY_POOL);
    HSA_OK(hsa_amd_memory_lock(pool_block, 4096, NULL, 0, &outer));
    HSA_OK(hsa_amd_memory_unlock(pool_block));
    HSA_OK(hsa_amd_memory_pool_free(pool_block));
}

static uint8_t *contested;
static test_gate *stalled;

// The unlock waits for the stalled device, and the lock arrives meanwhile.
static void unlock_lock_or_release(size_t thread) {
    test_sleep_ms(20 * (long)thread);
    if (thread == 0)
        HSA_OK(hsa_amd_memory_unlock(contested));
    else if (thread == 1)
        HSA_OK(hsa_amd_memory_lock(contested, 8192, NULL, 0, &(void *){NULL}));
    else
        test_release(stalled);
}

RH_TEST_ALONE(a_lock_outlasts_another_threads_unlock) {
    test_hsa();
    contested = test_map(8192);
    HSA_OK(hsa_amd_memory_lock(contested, 8192, NULL, 0, &(void *){NULL}));
    stalled = test_stall(NULL);
    test_run_threads(unlock_lock_or_release, 3);
    RH_EXPECT(test_hsa_describe(contested).type == HSA_EXT_POINTER_TYPE_LOCKED,
              "the lock was lost");
    HSA_OK(hsa_amd_memory_unlock(contested));
}

static void note_free(void *ptr, void *seen) {
    *(void **)seen = ptr;
    HSA_EXPECT(hsa_amd_memory_pool_free(ptr), ERROR_INVALID_ALLOCATION);
}

RH_TEST_ALONE(callbacks_and_user_data_end_with_their_block_however_it_is_freed) {
    for (int way = 0; way < 3; way++) {
        test_context("way %d", way);
        uint8_t *block = test_hsa_allocate(test_hsa()->device, 4096);
        void *seen[3] = {NULL};
        RH_EXPECT(test_hsa_describe(block).userData == NULL, "an earlier block's data shows");
        HSA_OK(hsa_amd_pointer_info_set_userdata(block, &way));
        HSA_OK(hsa_amd_pointer_info_set_userdata(block + 1, seen));
        RH_EXPECT(test_hsa_describe(block + 2).userData == seen, "the data is lost");
        for (size_t i = 0; i < 3; i++)
            HSA_OK(hsa_amd_register_deallocation_callback(block + i, note_free, &seen[i]));
        HSA_OK(hsa_amd_deregister_deallocation_callback(block + 1, note_free));
        HSA_EXPECT(hsa_amd_deregister_deallocation_callback(block + 1, note_free),
                   ERROR_INVALID_ARGUMENT);
        if (way == 0)
            HSA_OK(hsa_amd_memory_pool_free(block));
        else
            HIP_OK(way == 1 ? hipFree(block) : hipDeviceReset());
        RH_EXPECT(seen[0] == block && seen[1] == NULL && seen[2] == block + 2,
                  "the wrong callbacks ran");
        HSA_EXPECT(hsa_amd_register_deallocation_callback(block, note_free, NULL),
                   ERROR_INVALID_ALLOCATION);
    }
}

RH_TEST(hints_move_no_memory_and_lock_none) {
    const test_hsa_system *hsa = test_hsa();
    uint8_t *block = test_hsa_allocate(hsa->device, 4096), pageable[64];
    bool can = true;
    test_write_pattern(block, 4096, 1);
    HSA_OK(hsa_memory_assign_agent(block, hsa->gpu, HSA_ACCESS_PERMISSION_RW));
    HSA_EXPECT(hsa_memory_assign_agent(block, (hsa_agent_t){0}, HSA_ACCESS_PERMISSION_RW),
               ERROR_INVALID_AGENT);
    EXPECT_PATTERN(block, 4096, 1);
    HSA_OK(hsa_amd_memory_pool_can_migrate(hsa->device, hsa->host, &can));
    RH_EXPECT(!can, "memory can migrate");
    HSA_OK(hsa_memory_register(pageable, sizeof pageable));
    RH_EXPECT(test_hsa_describe(pageable).type == HSA_EXT_POINTER_TYPE_UNKNOWN, "it is locked");
    HSA_OK(hsa_memory_deregister(pageable, sizeof pageable));
    HSA_EXPECT(hsa_memory_register(pageable, 0), ERROR_INVALID_ARGUMENT);
    HSA_EXPECT(hsa_memory_register(NULL, 0), SUCCESS);
    HSA_OK(hsa_amd_memory_pool_free(block));
}

RH_TEST(an_hsa_reservation_has_the_size_that_was_asked_for) {
    void *base;
    test_hsa();
    HSA_OK(hsa_amd_vmem_address_reserve(&base, 4 * MIB, 0, 0));
    const hsa_amd_pointer_info_t info = test_hsa_describe((uint8_t *)base + 4 * MIB - 1);
    RH_EXPECT(info.type == HSA_EXT_POINTER_TYPE_RESERVED_ADDR && info.sizeInBytes == 4 * MIB,
              "%zu bytes of type %d", info.sizeInBytes, info.type);
    HSA_OK(hsa_amd_vmem_address_free(base, 4 * MIB));
}

static uint8_t *map_for_gpu(hsa_amd_vmem_alloc_handle_t handle) {
    const hsa_amd_memory_access_desc_t grant = {HSA_ACCESS_PERMISSION_RW, test_hsa()->gpu};
    void *base;
    HSA_OK(hsa_amd_vmem_address_reserve_align(&base, 2 * MIB, 0, 8 * MIB, 0));
    RH_EXPECT((uintptr_t)base % (8 * MIB) == 0, "%p is not aligned", base);
    HSA_OK(hsa_amd_vmem_map(base, 2 * MIB, 0, handle, 0));
    HSA_EXPECT(hsa_amd_memory_fill(base, 1, 1), ERROR_MEMORY_FAULT);
    HSA_OK(hsa_amd_vmem_set_access(base, 2 * MIB, &grant, 1));
    return base;
}

RH_TEST_ALONE(hsa_maps_exports_and_imports_physical_memory) {
    const test_hsa_system *hsa = test_hsa();
    hsa_amd_vmem_alloc_handle_t handle;
    hsa_amd_vmem_alloc_handle_t imported;
    hsa_amd_vmem_alloc_handle_t retained;
    hsa_amd_memory_pool_t pool;
    hsa_amd_memory_type_t type;
    hsa_access_permission_t access;
    int descriptor;
    HSA_EXPECT(hsa_amd_vmem_handle_create(hsa->device, 100, MEMORY_TYPE_NONE, 0, &handle),
               ERROR_INVALID_ARGUMENT);
    HSA_OK(hsa_amd_vmem_handle_create(hsa->device, 2 * MIB, MEMORY_TYPE_PINNED, 0, &handle));
    HSA_OK(hsa_amd_vmem_get_alloc_properties_from_handle(handle, &pool, &type));
    RH_EXPECT(pool.handle == hsa->device.handle && type == MEMORY_TYPE_PINNED,
              "the properties are wrong");
    HSA_OK(hsa_amd_vmem_export_shareable_handle(&descriptor, handle, 0));
    HSA_OK(hsa_amd_vmem_import_shareable_handle(descriptor, &imported));
    close(descriptor);

    uint8_t *base = map_for_gpu(handle);
    test_write_pattern(base, 2 * MIB, 1);
    EXPECT_PATTERN(map_for_gpu(imported), 2 * MIB, 1);
    HSA_OK(hsa_amd_vmem_get_access(base + 5, &access, hsa->gpu));
    HSA_OK(hsa_amd_vmem_retain_alloc_handle(&retained, base + 5));
    RH_EXPECT(access == HSA_ACCESS_PERMISSION_RW && retained.handle == handle.handle,
              "the mapping is described wrongly");
    HSA_OK(hsa_amd_vmem_get_access(base, &access, hsa->cpu));
    RH_EXPECT(access == (test_running_on() == TEST_ON_CPU ? HSA_ACCESS_PERMISSION_RW
                                                          : HSA_ACCESS_PERMISSION_NONE),
              "the host's access is %d", access);

    HSA_EXPECT(hsa_amd_vmem_address_free(base, 2 * MIB), ERROR_RESOURCE_FREE);
    HSA_OK(hsa_amd_vmem_unmap(base, 2 * MIB));
    HSA_EXPECT(hsa_amd_vmem_unmap(base, 2 * MIB), ERROR_INVALID_ALLOCATION);
    RH_EXPECT(test_hsa_describe(base).type == HSA_EXT_POINTER_TYPE_RESERVED_ADDR,
              "it is not reserved");
    HSA_OK(hsa_amd_vmem_address_free(base, 2 * MIB));
    HSA_OK(hsa_amd_vmem_handle_release(retained));
    HSA_OK(hsa_amd_vmem_handle_release(handle));
    HSA_EXPECT(hsa_amd_vmem_handle_release(handle), ERROR_INVALID_ALLOCATION);
}

static hsa_access_permission_t gpu_access(void *address) {
    hsa_access_permission_t access;
    HSA_OK(hsa_amd_vmem_get_access(address, &access, test_hsa()->gpu));
    return access;
}

RH_TEST_ALONE(access_for_the_host_opens_every_mapping_or_is_refused_whole) {
    const hsa_amd_memory_access_desc_t grants[] = {{HSA_ACCESS_PERMISSION_RW, test_hsa()->gpu},
                                                   {HSA_ACCESS_PERMISSION_RO, test_hsa()->cpu}};
    const size_t size = 2 * MIB;
    for (size_t open = 0; open < 2; open++) {
        test_context("mapping %zu is open already", open);
        uint8_t *base = test_reserve(3 * size), *closed = base + (1 - open) * size;
        test_map_new(base, size);
        test_map_new(base + size, size);
        HSA_OK(hsa_amd_vmem_set_access(base + open * size, size, grants, 1));
        if (test_running_on() != TEST_ON_CPU) {
            HSA_EXPECT(hsa_amd_vmem_set_access(base, 2 * size, grants, 2), ERROR_NOT_SUPPORTED);
            RH_EXPECT(gpu_access(closed) == HSA_ACCESS_PERMISSION_NONE, "a grant took effect");
            continue;
        }
        HSA_EXPECT(hsa_amd_vmem_set_access(base, 3 * size, grants + 1, 1), ERROR_INVALID_ARGUMENT);
        HSA_EXPECT(hsa_amd_vmem_set_access(base, size / 2, grants + 1, 1), ERROR_INVALID_ARGUMENT);
        RH_EXPECT(gpu_access(closed) == HSA_ACCESS_PERMISSION_NONE, "a bad range was opened");
        HSA_OK(hsa_amd_vmem_set_access(base, 2 * size, grants + 1, 1));
        RH_EXPECT(gpu_access(closed) == HSA_ACCESS_PERMISSION_RO, "a mapping stayed closed");
        RH_EXPECT(gpu_access(base + open * size) == HSA_ACCESS_PERMISSION_RW, "access was lost");
    }
}

RH_TEST_ALONE(after_a_kernel_fault_a_good_handle_is_not_blamed) {
    if (TEST_SANITIZED)
        test_skip("a sanitizer takes faults for itself");
    hsa_amd_vmem_alloc_handle_t handle;
    HSA_OK(hsa_amd_vmem_handle_create(test_hsa()->device, 2 * MIB, MEMORY_TYPE_NONE, 0, &handle));
    (void)test_launch_store(NULL, 1, NULL); // It may have faulted by the time it returns.
    HIP_EXPECT(hipDeviceSynchronize(), hipErrorIllegalAddress);
    HSA_EXPECT(hsa_amd_vmem_handle_release(handle), ERROR_MEMORY_FAULT);
}

static void attach_and_fill(void) {
    hsa_amd_ipc_memory_t token;
    void *block;
    RECEIVE(token);
    const hsa_agent_t agents[] = {test_hsa()->gpu, test_hsa()->cpu};
    HSA_EXPECT(hsa_amd_ipc_memory_attach(&token, 8193, 0, NULL, &block), ERROR_INVALID_ARGUMENT);
    HSA_OK(hsa_amd_ipc_memory_attach(&token, 8192, 2, agents, &block));
    RH_EXPECT(test_hsa_describe(block).type == HSA_EXT_POINTER_TYPE_IPC, "the type is wrong");
    EXPECT_PATTERN(block, 8192, 1);
    HSA_OK(hsa_amd_memory_fill(block, 42, 2048));
    HSA_OK(hsa_amd_ipc_memory_detach(block));
    HSA_EXPECT(hsa_amd_ipc_memory_detach(block), ERROR_INVALID_ARGUMENT);
}

RH_TEST_ALONE(hsa_shares_a_block_with_another_process) {
    test_peer_start(attach_and_fill);
    uint8_t *block = test_hsa_allocate(test_hsa()->device, 8192);
    hsa_amd_ipc_memory_t token;
    test_write_pattern(block, 8192, 1);
    HSA_EXPECT(hsa_amd_ipc_memory_create(block + 4096, 4096, &token), ERROR_INVALID_ARGUMENT);
    HSA_OK(hsa_amd_ipc_memory_create(block, 8192, &token));
    SEND(token);
    test_peer_finish();
    EXPECT_BYTES(block + 8188, &(uint32_t){42}, 4);
}
