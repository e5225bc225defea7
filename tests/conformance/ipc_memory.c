// Memory that processes share: by handle, through a pool, and as physical memory.
#include "conformance/peer.h"
#include "support/hip_test.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

#define LAZY hipIpcMemLazyEnablePeerAccess
#define DESCRIPTOR hipMemHandleTypePosixFileDescriptor

static const size_t sizes[] = {1, 300, 1000, 4096, 5000, 70000, MIB + 3, 17 * MIB};

static uint8_t *allocate(size_t size) {
    void *block;
    HIP_OK(hipMalloc(&block, size));
    return block;
}

static hipIpcMemHandle_t handle_of(void *block) {
    hipIpcMemHandle_t handle;
    HIP_OK(hipIpcGetMemHandle(&handle, block));
    return handle;
}

static void send_block(void *block) {
    const hipIpcMemHandle_t handle = handle_of(block);
    SEND(handle);
}

static uint8_t *receive_block(void) {
    hipIpcMemHandle_t handle;
    void *block;
    RECEIVE(handle);
    HIP_OK(hipIpcOpenMemHandle(&block, handle, LAZY));
    return block;
}

static void rewrite_each_block(void) {
    uint8_t *blocks[RH_COUNT(sizes)];
    for (size_t i = 0; i < RH_COUNT(sizes); i++) {
        void *base;
        size_t size;
        blocks[i] = receive_block();
        HIP_OK(hipMemGetAddressRange(&base, &size, blocks[i] + sizes[i] - 1));
        RH_EXPECT(base == blocks[i] && size == sizes[i], "%zu bytes read as %zu", sizes[i], size);
        EXPECT_PATTERN(blocks[i], sizes[i], i);
        test_write_pattern(blocks[i], sizes[i], 100 + i);
    }
    for (size_t i = 0; i < RH_COUNT(sizes); i++)
        HIP_OK(hipIpcCloseMemHandle(blocks[i]));
}

RH_TEST_ALONE(blocks_of_any_size_are_shared_both_ways_and_their_neighbours_are_unharmed) {
    test_peer_start(rewrite_each_block);
    uint8_t *blocks[RH_COUNT(sizes)];
    uint8_t *neighbours[RH_COUNT(sizes)];
    for (size_t i = 0; i < RH_COUNT(sizes); i++) {
        test_write_pattern(blocks[i] = allocate(sizes[i]), sizes[i], i);
        test_write_pattern(neighbours[i] = allocate(700), 700, 200 + i);
    }
    const size_t descriptors = test_descriptor_count();
    for (size_t i = 0; i < RH_COUNT(sizes); i++)
        send_block(blocks[i]);
    test_peer_finish();
    for (size_t i = 0; i < RH_COUNT(sizes); i++) {
        EXPECT_PATTERN(blocks[i], sizes[i], 100 + i);
        HIP_OK(hipFree(blocks[i]));
    }
    for (size_t i = 0; i < RH_COUNT(sizes); i++)
        EXPECT_PATTERN(neighbours[i], 700, 200 + i);
    if (test_running_on() != TEST_ON_REAL_GPU) // The driver keeps some of its own.
        RH_EXPECT(test_descriptor_count() == descriptors, "freed blocks still hold descriptors");
}

static void open_twice(void) {
    uint8_t *first = receive_block();
    uint8_t *inside = receive_block();
    RH_EXPECT(inside == first + 100, "the two addresses are %td apart", inside - first);
    HIP_EXPECT(hipFree(first), hipErrorInvalidValue);
    HIP_EXPECT(hipIpcGetMemHandle(&(hipIpcMemHandle_t){0}, first), hipErrorInvalidValue);
    HIP_OK(hipIpcCloseMemHandle(inside));
    HIP_OK(test_launch_store((uint32_t *)first, 42, NULL));
    HIP_OK(hipIpcCloseMemHandle(first));
    HIP_EXPECT(hipIpcCloseMemHandle(first), hipErrorInvalidValue);
}

RH_TEST_ALONE(opens_of_one_block_are_counted_and_a_close_waits_for_its_kernels) {
    test_peer_start(open_twice);
    uint8_t *block = allocate(1024);
    send_block(block);
    send_block(block + 100);
    test_peer_finish();
    EXPECT_BYTES(block, &(uint32_t){42}, 4);
}

static void open_on_each_device(void) {
    uint8_t *first = receive_block();
    HIP_OK(hipSetDevice(test_device_count() - 1));
    uint8_t *second = receive_block();
    const test_gate *gate = test_stall_briefly(test_stream_create(hipStreamNonBlocking));
    HIP_OK(hipIpcCloseMemHandle(second));
    RH_EXPECT(test_has_passed(gate), "the close did not wait");
    HIP_OK(hipIpcCloseMemHandle(first));
}

RH_TEST_ALONE(a_close_waits_for_the_device_that_opened_the_block_whichever_opened_its_neighbour) {
    test_peer_start(open_on_each_device);
    send_block(allocate(1024));
    send_block(allocate(1024));
    test_peer_finish();
}

static void open_after_the_neighbour_went(void) {
    uint8_t *block = receive_block();
    test_meet();
    EXPECT_PATTERN(block, 256, 2);
}

RH_TEST_ALONE(freeing_one_exported_block_leaves_another_on_its_page_shared) {
    test_peer_start(open_after_the_neighbour_went);
    uint8_t *freed = allocate(256);
    uint8_t *kept = allocate(256);
    handle_of(freed);
    send_block(kept);
    HIP_OK(hipFree(freed));
    test_write_pattern(kept, 256, 2);
    test_meet();
    test_peer_finish();
}

static void open_bad_handles(void) {
    hipIpcMemHandle_t good;
    void *block;
    RECEIVE(good);
    HIP_EXPECT(hipIpcOpenMemHandle(&block, good, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipIpcOpenMemHandle(NULL, good, LAZY), hipErrorInvalidValue);
    HIP_EXPECT(hipIpcOpenMemHandle(&block, (hipIpcMemHandle_t){0}, LAZY), hipErrorInvalidValue);
    // The top of each field that names the memory. The process number stays the test's own.
    for (size_t i = 7; i < 40; i += 8) {
        hipIpcMemHandle_t damaged = good;
        damaged.reserved[i] ^= 0x40;
        test_context("byte %zu damaged", i);
        HIP_EXPECT(hipIpcOpenMemHandle(&block, damaged, LAZY), hipErrorInvalidValue);
    }
    test_context("freed");
    test_meet();
    test_meet();
    HIP_EXPECT(hipIpcOpenMemHandle(&block, good, LAZY), hipErrorInvalidValue);
}

RH_TEST_ALONE(bad_memory_handles_are_refused) {
    test_peer_start(open_bad_handles);
    uint8_t *block = allocate(4096);
    hipIpcMemHandle_t handle = handle_of(block);
    void *opened;
    SEND(handle);
    HIP_EXPECT(hipIpcOpenMemHandle(&opened, handle, LAZY), hipErrorInvalidContext);
    HIP_EXPECT(hipIpcCloseMemHandle(block), hipErrorInvalidValue);
    HIP_EXPECT(hipIpcGetMemHandle(&handle, block + 4096), hipErrorInvalidValue);
    HIP_EXPECT(hipIpcGetMemHandle(&handle, NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipIpcGetMemHandle(NULL, block), hipErrorInvalidValue);
    for (test_kind kind = TEST_PAGEABLE; kind < TEST_KIND_COUNT; kind++) {
        const test_buffer host = test_buffer_create(kind, 64);
        HIP_EXPECT(hipIpcGetMemHandle(&handle, host.bytes), hipErrorInvalidValue);
        test_buffer_destroy(host);
    }
    test_meet();
    HIP_OK(hipFree(block));
    HIP_EXPECT(hipIpcGetMemHandle(&handle, block), hipErrorInvalidValue);
    test_meet();
    test_peer_finish();
}

static void export_and_linger(void) {
    uint8_t *block = allocate(MIB);
    send_block(block);
    send_block(block);
    test_meet();
}

RH_TEST_ALONE(a_killed_exporter_leaves_the_importer_working) {
    test_peer_start(export_and_linger);
    uint8_t *block = receive_block();
    hipIpcMemHandle_t handle;
    void *again;
    RECEIVE(handle);
    test_peer_kill();
    HIP_EXPECT(hipIpcOpenMemHandle(&again, handle, LAZY), hipErrorInvalidValue);
    HIP_OK(hipIpcCloseMemHandle(block));
    test_round_trip(MIB);
}

static void export_as_nobody(void) {
    test_device_count(); // The build tree may be closed to that user.
    RH_REQUIRE(seteuid(65534) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0, "the user did not change");
    export_and_linger();
}

RH_TEST_ALONE(another_users_memory_is_refused_even_to_root) {
    if (geteuid() != 0)
        test_skip("only root can start a process of another user");
    test_peer_start(export_as_nobody);
    hipIpcMemHandle_t handle;
    void *block;
    RECEIVE(handle);
    HIP_EXPECT(hipIpcOpenMemHandle(&block, handle, LAZY), hipErrorInvalidValue);
    RH_EXPECT(test_printed("another user"), "the log does not say why");
    test_peer_kill();
}

static void need_cpu(void) {
    if (test_running_on() != TEST_ON_CPU)
        test_skip("only a CPU device's pages move at an export");
}

static struct {
    volatile uint64_t *counter;
    atomic_bool stop;
    _Atomic uint64_t count;
} writer;

static void *count_up(void *unused) {
    for (; !writer.stop; writer.count++)
        ++*writer.counter;
    return unused;
}

RH_TEST_ALONE(stores_to_a_neighbour_are_never_lost_while_its_page_moves) {
    need_cpu();
    uint8_t *block = allocate(256);
    writer.counter = (uint64_t *)allocate(256);
    RH_REQUIRE((uintptr_t)block / TEST_PAGE_BYTES == (uintptr_t)writer.counter / TEST_PAGE_BYTES,
               "the blocks share no page");
    *writer.counter = 0;
    pthread_t thread;
    RH_REQUIRE(pthread_create(&thread, NULL, count_up, NULL) == 0, "no thread");
    RH_AWAIT(writer.count > 0, "the writer never ran");
    for (int i = 0; i < 1000; i++) {
        handle_of(block);
        HIP_OK(hipFree(block));
        block = allocate(256);
    }
    writer.stop = true;
    pthread_join(thread, NULL);
    RH_EXPECT(*writer.counter == writer.count, "%zd stores were lost",
              (ssize_t)(writer.count - *writer.counter));
}

static void scribble(void *blocks) {
    for (size_t i = 0; i < 3; i++) {
        uint8_t *block = ((uint8_t **)blocks)[i];
        const size_t size = i < 2 ? 256 : MIB;
        RH_EXPECT(test_pattern_mismatch(block, size, i) == size, "block %zu is wrong", i);
        test_pattern_write(block, size, 99);
    }
}

RH_TEST_ALONE(a_child_of_fork_has_its_own_copy_of_blocks_that_are_or_were_exported) {
    need_cpu();
    uint8_t *blocks[] = {allocate(256), allocate(256), allocate(MIB)};
    handle_of(blocks[0]);
    handle_of(blocks[2]);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < 3; i++)
            test_write_pattern(blocks[i], i < 2 ? 256 : MIB, i);
        RH_EXPECT(test_fork(scribble, blocks) == 0, "the child failed");
        for (size_t i = 0; i < 3; i++)
            EXPECT_PATTERN(blocks[i], i < 2 ? 256 : MIB, i);
        HIP_OK(hipFree(blocks[2]));
        blocks[2] = allocate(MIB);
    }
}

RH_TEST_ALONE(exporting_untouched_memory_takes_no_pages_and_a_reset_ends_the_export) {
    need_cpu();
    uint8_t *block = allocate(128 * MIB);
    const size_t descriptors = test_descriptor_count();
    const size_t resident = test_resident_bytes();
    handle_of(block);
    RH_EXPECT(test_resident_bytes() < resident + 16 * MIB, "the export took %zu bytes",
              test_resident_bytes() - resident);
    HIP_OK(hipDeviceReset());
    RH_EXPECT(test_descriptor_count() == descriptors, "the export outlived the reset");
}

static hipMemPool_t pool_for(hipMemAllocationHandleType types) {
    const hipMemPoolProps properties = {.allocType = hipMemAllocationTypePinned,
                                        .handleTypes = types,
                                        .location = {hipMemLocationTypeDevice, 0}};
    hipMemPool_t pool;
    HIP_OK(hipMemPoolCreate(&pool, &properties));
    return pool;
}

static hipMemPool_t import_pool(int descriptor) {
    const uintptr_t junk = (uintptr_t)0x7ABC << 32; // As when an int is read into a wider handle.
    hipMemPool_t pool;
    HIP_OK(hipMemPoolImportFromShareableHandle(&pool, (void *)(junk + (uintptr_t)descriptor),
                                               DESCRIPTOR, 0));
    close(descriptor);
    return pool;
}

static void use_pool(void) {
    hipMemPoolPtrExportData data;
    hipMemPool_t pool = import_pool(RECEIVE(data));
    void *block;
    hipMemAccessFlags access;
    HIP_OK(hipMemPoolGetAccess(
        &access, pool, &(hipMemLocation){hipMemLocationTypeDevice, test_device_count() - 1}));
    RH_EXPECT(access == hipMemAccessFlagsProtReadWrite, "the pool's grants stayed behind");
    HIP_EXPECT(hipMallocFromPoolAsync(&block, 64, pool, NULL), hipErrorInvalidValue);
    HIP_EXPECT(hipMemPoolImportPointer(&block, pool_for(DESCRIPTOR), &data), hipErrorInvalidValue);
    HIP_OK(hipMemPoolImportPointer(&block, pool, &data));
    EXPECT_PATTERN(block, 100000, 1);
    HIP_OK(hipFree(block));
    HIP_EXPECT(hipFree(block), hipErrorInvalidValue);
    HIP_OK(hipMemPoolImportPointer(&block, pool, &data));
    HIP_OK(test_launch_store(block, 42, NULL));
    HIP_OK(hipFreeAsync(block, NULL));
    HIP_OK(hipMemPoolDestroy(pool));
}

RH_TEST_ALONE(a_pools_blocks_are_shared_through_its_descriptor) {
    test_peer_start(use_pool);
    hipMemPool_t pool = pool_for(DESCRIPTOR);
    hipMemPoolPtrExportData data;
    int descriptor;
    void *block;
    void *same;
    HIP_OK(hipMallocFromPoolAsync(&block, 100000, pool, NULL));
    test_write_pattern(block, 100000, 1);
    const hipMemAccessDesc grant = {{hipMemLocationTypeDevice, test_device_count() - 1},
                                    hipMemAccessFlagsProtReadWrite};
    HIP_OK(hipMemPoolSetAccess(pool, &grant, 1));
    HIP_OK(hipMemPoolExportToShareableHandle(&descriptor, pool, DESCRIPTOR, 0));
    HIP_OK(hipMemPoolExportPointer(&data, block));
    test_send(&data, sizeof data, descriptor);
    test_peer_finish();
    HIP_OK(hipMemPoolImportPointer(&same, import_pool(descriptor), &data));
    EXPECT_BYTES(same, &(uint32_t){42}, 4);
    HIP_OK(hipFreeAsync(block, NULL));
    HIP_OK(hipMemPoolDestroy(pool));
}

static hipMemGenericAllocationHandle_t physical_for(hipMemAllocationHandleType types) {
    const hipMemAllocationProp properties = {.type = hipMemAllocationTypePinned,
                                             .requestedHandleTypes = types,
                                             .location = {hipMemLocationTypeDevice, 0}};
    hipMemGenericAllocationHandle_t handle;
    HIP_OK(hipMemCreate(&handle, 2 * MIB, &properties, 0));
    return handle;
}

static void *map_and_release(hipMemGenericAllocationHandle_t handle) {
    const hipMemAccessDesc access = {{hipMemLocationTypeDevice, 0}, hipMemAccessFlagsProtReadWrite};
    void *base;
    HIP_OK(hipMemAddressReserve(&base, 2 * MIB, 0, NULL, 0));
    HIP_OK(hipMemMap(base, 2 * MIB, 0, handle, 0));
    HIP_OK(hipMemSetAccess(base, 2 * MIB, &access, 1));
    HIP_OK(hipMemRelease(handle));
    return base;
}

static void map_twice(void) {
    char token;
    int descriptor = RECEIVE(token);
    hipMemGenericAllocationHandle_t by_value;
    hipMemGenericAllocationHandle_t by_address;
    HIP_OK(hipMemImportFromShareableHandle(&by_value, (void *)(intptr_t)descriptor, DESCRIPTOR));
    HIP_OK(hipMemImportFromShareableHandle(&by_address, &descriptor, DESCRIPTOR));
    close(descriptor);
    EXPECT_PATTERN(map_and_release(by_value), 2 * MIB, 1);
    void *base = map_and_release(by_address);
    test_write_pattern(base, 2 * MIB, 2);
    HIP_OK(hipMemUnmap(base, 2 * MIB));
}

RH_TEST_ALONE(physical_memory_is_shared_through_its_descriptor) {
    test_peer_start(map_twice);
    hipMemGenericAllocationHandle_t handle = physical_for(DESCRIPTOR);
    int descriptor;
    HIP_OK(hipMemExportToShareableHandle(&descriptor, handle, DESCRIPTOR, 0));
    void *base = map_and_release(handle);
    test_write_pattern(base, 2 * MIB, 1);
    test_send("", 1, descriptor);
    test_peer_finish();
    EXPECT_PATTERN(base, 2 * MIB, 2);
}

// A daemon's printf would otherwise write into the shared memory.
RH_TEST_ALONE(sharing_leaves_a_closed_standard_stream_closed) {
    if (test_running_on() != TEST_ON_CPU)
        test_skip("the driver opens files of its own");
    hipIpcMemHandle_t name;
    int descriptor;
    close(STDIN_FILENO);
    HIP_OK(hipIpcGetMemHandle(&name, allocate(64)));
    HIP_OK(hipMemExportToShareableHandle(&descriptor, physical_for(DESCRIPTOR), DESCRIPTOR, 0));
    HIP_OK(hipMemPoolExportToShareableHandle(&descriptor, pool_for(DESCRIPTOR), DESCRIPTOR, 0));
    import_pool(descriptor);
    RH_EXPECT(fcntl(STDIN_FILENO, F_GETFD) < 0, "the runtime holds descriptor 0");
}

RH_TEST_ALONE(what_was_not_made_for_export_is_neither_exported_nor_imported) {
    hipMemGenericAllocationHandle_t handle = physical_for(hipMemHandleTypeNone);
    hipMemPool_t pool = pool_for(hipMemHandleTypeNone);
    hipMemPoolPtrExportData data;
    int descriptor;
    void *block;
    HIP_EXPECT(hipMemExportToShareableHandle(&descriptor, handle, DESCRIPTOR, 0),
               hipErrorInvalidValue);
    HIP_EXPECT(hipMemExportToShareableHandle(&descriptor, physical_for(DESCRIPTOR),
                                             hipMemHandleTypeWin32, 0),
               hipErrorInvalidValue);
    HIP_EXPECT(hipMemPoolExportToShareableHandle(&descriptor, pool, DESCRIPTOR, 0),
               hipErrorInvalidValue);
    HIP_OK(hipMallocFromPoolAsync(&block, 64, pool, NULL));
    HIP_EXPECT(hipMemPoolExportPointer(&data, block), hipErrorInvalidValue);
    HIP_EXPECT(hipMemPoolExportPointer(&data, allocate(64)), hipErrorInvalidValue);

    int strangers[] = {open("/dev/null", O_RDWR), 1000};
    for (size_t i = 0; i < RH_COUNT(strangers); i++) {
        RH_EXPECT(hipMemImportFromShareableHandle(&handle, &strangers[i], DESCRIPTOR) != hipSuccess,
                  "descriptor %d passed for memory", strangers[i]);
        HIP_EXPECT(hipMemPoolImportFromShareableHandle(&pool, &strangers[i], DESCRIPTOR, 0),
                   hipErrorInvalidValue);
    }
    HIP_EXPECT(hipMemPoolImportFromShareableHandle(&pool, (void *)1000, DESCRIPTOR, 0),
               hipErrorInvalidValue);
    test_round_trip(4096);
}
