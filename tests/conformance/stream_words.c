// Streams that write a word of memory, or wait for one.
#include "support/hip_test.h"

#include <sys/mman.h>

RH_TEST(a_stream_waits_until_its_word_meets_the_condition) {
    static const struct {
        unsigned flags;
        uint32_t value, mask, holds, frees;
    } rows[] = {
        {hipStreamWaitValueGte, 0x80000001, UINT32_MAX, 1, 0x80000002},
        {hipStreamWaitValueEq, 5, UINT32_MAX, 6, 5},
        {hipStreamWaitValueEq, 5, 0xF, 0x56, 0x65},
        {hipStreamWaitValueAnd, 0x11, 0xF, 0x10, 0x01},
        {hipStreamWaitValueNor, 0x1, 0x3, 0x2, 0x1},
    };
    const test_buffer pinned = test_buffer_create(TEST_PINNED, 16);
    volatile uint32_t *word = (uint32_t *)pinned.bytes;
    volatile uint64_t *done = (uint64_t *)(pinned.bytes + 8);
    hipStream_t waiter = test_stream_create(hipStreamNonBlocking);
    hipStream_t writer = test_stream_create(hipStreamNonBlocking);
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        test_context("row %zu", i);
        *word = rows[i].holds;
        HIP_OK(
            hipStreamWaitValue32(waiter, (void *)word, rows[i].value, rows[i].flags, rows[i].mask));
        HIP_OK(hipStreamWriteValue64(waiter, (void *)done, UINT64_MAX - i, 0));
        test_stall_briefly(writer);
        HIP_OK(hipStreamSynchronize(writer));
        HIP_EXPECT(hipStreamQuery(waiter), hipErrorNotReady);
        HIP_OK(hipStreamWriteValue32(writer, (void *)word, rows[i].frees, 0));
        HIP_OK(hipStreamSynchronize(waiter));
        HIP_OK(hipStreamSynchronize(writer));
        RH_EXPECT(*done == UINT64_MAX - i, "the write did not follow");
    }
    HIP_OK(hipStreamDestroy(writer));
    HIP_OK(hipStreamDestroy(waiter));
    test_buffer_destroy(pinned);
}

RH_TEST(a_wait_for_64_bits_heeds_the_upper_half) {
    const test_buffer pinned = test_buffer_create(TEST_PINNED, 8);
    const uint64_t wanted = UINT64_C(0x500000007);
    hipStream_t waiter = test_stream_create(hipStreamNonBlocking);
    *(uint64_t *)pinned.bytes = (uint32_t)wanted;
    HIP_OK(hipStreamWaitValue64(waiter, pinned.bytes, wanted, hipStreamWaitValueEq, UINT64_MAX));
    test_stall_briefly(NULL);
    HIP_OK(hipStreamSynchronize(NULL));
    HIP_EXPECT(hipStreamQuery(waiter), hipErrorNotReady);
    HIP_OK(hipStreamWriteValue64(NULL, pinned.bytes, wanted, 0));
    HIP_OK(hipStreamDestroy(waiter));
    test_buffer_destroy(pinned);
}

RH_TEST(a_batch_of_word_operations_runs_in_order) {
    const test_buffer device = test_buffer_create(TEST_DEVICE, 8);
    const uint64_t wanted = UINT64_C(0x700000009);
    hipStreamBatchMemOpParams operations[] = {
        {.writeValue = {.operation = hipStreamMemOpWriteValue64,
                        .address = device.bytes,
                        .value64 = wanted + 1}},
        {.waitValue = {.operation = hipStreamMemOpWaitValue64,
                       .address = device.bytes,
                       .value64 = wanted + 1,
                       .flags = hipStreamWaitValueEq}},
        {.writeValue = {.operation = hipStreamMemOpWriteValue32,
                        .address = device.bytes,
                        .value = 9}},
    };
    HIP_OK(hipStreamBatchMemOp(NULL, RH_COUNT(operations), operations, 0));
    HIP_OK(hipDeviceSynchronize());
    EXPECT_BYTES(device.bytes, &wanted, sizeof wanted);
    HIP_EXPECT(hipStreamWriteValue32(NULL, operations, 0, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipStreamWaitValue32(NULL, device.bytes, 0, 4, UINT32_MAX), hipErrorInvalidValue);
    test_buffer_destroy(device);
}

RH_TEST(a_word_needs_the_access_that_a_copy_would) {
    const size_t size = 2 * MIB;
    uint8_t *mapped = test_reserve(size);
    uint8_t *file = test_map_file(NULL, size, PROT_READ, 1);
    test_map_new(mapped, size);
    HIP_OK(hipHostRegister(file, size, hipHostRegisterReadOnly));
    HIP_EXPECT(hipStreamWriteValue32(NULL, file, 1, 0), hipErrorInvalidValue);
    HIP_EXPECT(hipStreamWaitValue32(NULL, mapped, 0, hipStreamWaitValueGte, 1), hipErrorUnknown);
    HIP_OK(test_set_access(mapped, size, hipMemAccessFlagsProtRead));
    HIP_EXPECT(hipStreamWriteValue64(NULL, mapped, 1, 0), hipErrorUnknown);
    HIP_OK(hipStreamWaitValue32(NULL, mapped, 0, hipStreamWaitValueGte, UINT32_MAX));
    HIP_OK(hipStreamWaitValue32(NULL, file, 0, hipStreamWaitValueGte, UINT32_MAX));
    HIP_OK(hipHostUnregister(file));
    munmap(file, size);
    test_unmap_and_free(mapped, size);
}
