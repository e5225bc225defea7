// The less common forms of copies: driver-style, batched and peer.
#include "support/hip_test.h"

#include <stdlib.h>
#include <string.h>

enum { PITCH = 64, ROWS = 8, SLICES = 4, SLICE = PITCH * ROWS, SIZE = SLICE * SLICES };

RH_TEST(a_driver_style_copy_starts_at_its_positions) {
    uint8_t host[SIZE], wanted[SIZE];
    const test_buffer device = test_buffer_create(TEST_DEVICE, SIZE);
    test_pattern_write(host, SIZE, 1);
    test_pattern_write(wanted, SIZE, 2);
    test_write(device.bytes, wanted, SIZE);
    const HIP_MEMCPY3D copy = {
        .srcMemoryType = hipMemoryTypeHost,
        .srcHost = host,
        .srcXInBytes = 3,
        .srcY = 1,
        .srcPitch = PITCH,
        .srcHeight = ROWS,
        .dstMemoryType = hipMemoryTypeUnified,
        .dstDevice = device.bytes,
        .dstXInBytes = 9,
        .dstY = 4,
        .dstZ = 2,
        .dstPitch = PITCH,
        .dstHeight = ROWS,
        .WidthInBytes = 20,
        .Height = 3,
        .Depth = 2,
    };
    HIP_OK(hipDrvMemcpy3D(&copy));
    for (size_t z = 0; z < 2; z++)
        for (size_t y = 0; y < 3; y++)
            memcpy(wanted + (2 + z) * SLICE + (4 + y) * PITCH + 9,
                   host + z * SLICE + (1 + y) * PITCH + 3, 20);
    EXPECT_BYTES(device.bytes, wanted, SIZE);
    test_buffer_destroy(device);
}

RH_TEST(a_position_never_leads_into_a_neighbouring_allocation) {
    const test_buffer buffers[] = {test_buffer_create(TEST_DEVICE, SIZE),
                                   test_buffer_create(TEST_DEVICE, SIZE)};
    const bool rising = buffers[0].bytes < buffers[1].bytes;
    uint8_t *low = buffers[!rising].bytes, *high = buffers[rising].bytes, row[PITCH] = {0};
    hip_Memcpy2D copy = {.srcMemoryType = hipMemoryTypeHost,
                         .srcHost = row,
                         .dstMemoryType = hipMemoryTypeDevice,
                         .dstDevice = low,
                         .dstPitch = PITCH,
                         .WidthInBytes = PITCH,
                         .Height = 1};
    const size_t rows[] = {(size_t)(high - low) / PITCH, SIZE_MAX / PITCH + 1, SIZE_MAX};
    HIP_OK(hipMemcpyParam2D(&copy));
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        copy.dstY = rows[i];
        HIP_EXPECT(hipMemcpyParam2D(&copy), hipErrorInvalidValue);
    }
    HIP_OK(hipFree(low));
    copy.dstY = rows[0];
    HIP_EXPECT(hipMemcpyParam2D(&copy), hipErrorInvalidValue);
    HIP_OK(hipFree(high));
}

RH_TEST(a_batch_moves_every_copy_and_names_the_one_that_fails) {
    enum { COUNT = SIZE / PITCH };
    const test_buffer device = test_buffer_create(TEST_DEVICE, SIZE);
    const test_buffer pinned = test_buffer_create(TEST_PINNED, SIZE);
    void *dsts[COUNT], *srcs[COUNT];
    size_t sizes[COUNT], first = 0, failed = 0;
    hipMemcpyAttributes attributes = {.srcAccessOrder = hipMemcpySrcAccessOrderDuringApiCall};
    test_pattern_write(pinned.bytes, SIZE, 3);
    for (size_t i = 0; i < COUNT; i++) {
        dsts[i] = device.bytes + i * PITCH;
        srcs[i] = pinned.bytes + i * PITCH;
        sizes[i] = PITCH;
    }
    test_stall_briefly(NULL);
    HIP_OK(hipMemcpyBatchAsync(dsts, srcs, sizes, COUNT, &attributes, &first, 1, &failed, NULL));
    memset(pinned.bytes, 0, SIZE); // The access order allows it.
    HIP_OK(hipDeviceSynchronize());
    EXPECT_PATTERN(device.bytes, SIZE, 3);
    sizes[5] = SIZE;
    HIP_EXPECT(hipMemcpyBatchAsync(dsts, srcs, sizes, COUNT, NULL, NULL, 0, &failed, NULL),
               hipErrorInvalidValue);
    RH_EXPECT(failed == 5, "it blames copy %zu", failed);
    test_buffer_destroy(pinned);
    test_buffer_destroy(device);
}

RH_TEST(a_3d_batch_packs_the_rows_of_a_side_that_has_no_pitch) {
    uint8_t got[SLICES][2][10], whole[SIZE];
    const test_buffer device = test_buffer_create(TEST_DEVICE, SIZE);
    test_pattern_write(whole, SIZE, 4);
    test_write(device.bytes, whole, SIZE);
    hipMemcpy3DBatchOp copy = {
        .src = {hipMemcpyOperandTypePointer,
                {.ptr = {.ptr = device.bytes, .rowLength = PITCH, .layerHeight = ROWS}}},
        .dst = {hipMemcpyOperandTypePointer, {.ptr = {.ptr = got}}},
        .extent = {10, 2, SLICES},
        .srcAccessOrder = hipMemcpySrcAccessOrderStream,
    };
    HIP_OK(hipMemcpy3DBatchAsync(1, &copy, NULL, 0, NULL));
    for (size_t z = 0; z < SLICES; z++)
        for (size_t y = 0; y < 2; y++)
            EXPECT_BYTES(got[z][y], whole + z * SLICE + y * PITCH, 10);
    test_buffer_destroy(device);
}

RH_TEST(a_plain_peer_copy_takes_its_turn_on_both_devices) {
    test_need_two_devices();
    const test_buffer near = test_buffer_create(TEST_DEVICE, 4);
    uint32_t got = 0;
    HIP_OK(hipSetDevice(1));
    const test_buffer far = test_buffer_create(TEST_DEVICE, 8);
    test_stall_briefly(NULL);
    HIP_OK(test_launch_store((uint32_t *)far.bytes, 42, NULL));
    HIP_OK(hipSetDevice(0));
    HIP_OK(hipMemcpyPeer(near.bytes, 0, far.bytes, 1, 4));
    test_stall_briefly(NULL);
    HIP_OK(hipMemcpyPeer(far.bytes + 4, 1, near.bytes, 0, 4));
    HIP_OK(hipSetDevice(1));
    HIP_OK(hipMemcpy(&got, far.bytes + 4, 4, hipMemcpyDeviceToHost));
    HIP_OK(hipSetDevice(0));
    RH_EXPECT(got == 42, "got %u", got);
    test_buffer_destroy(far);
    test_buffer_destroy(near);
}

RH_TEST(plain_copies_of_memory_that_is_marked_synchronous_block) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, 8);
    const unsigned on = 1;
    bool marked = false;
    HIP_OK(hipPointerSetAttribute(&on, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, device.bytes));
    HIP_OK(hipPointerGetAttribute(&marked, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, device.bytes + 7));
    const test_gate *gate = test_stall_briefly(NULL);
    HIP_OK(hipMemcpy(device.bytes, device.bytes + 4, 4, hipMemcpyDeviceToDevice));
    RH_EXPECT(marked && test_has_passed(gate), "the copy did not block");
    test_buffer_destroy(device);
}
