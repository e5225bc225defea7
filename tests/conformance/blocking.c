// Which calls block the host, and which return while their stream is held up.
#include "support/hip_test.h"

#include <stdlib.h>

typedef enum { BLOCKS, RETURNS, EITHER } behaviour;

// Holds the stream for as long as lets check_behaviour tell what the next call did.
static test_gate *hold(hipStream_t stream, behaviour wanted) {
    return wanted == RETURNS ? test_stall(stream) : test_stall_briefly(stream);
}

static void check_behaviour(test_gate *gate, behaviour wanted) {
    if (wanted == RETURNS)
        test_release(gate);
    else if (wanted == BLOCKS)
        RH_EXPECT(test_has_passed(gate), "the call did not wait");
    HIP_OK(hipDeviceSynchronize());
}

static const struct {
    test_kind from, to;
    behaviour plain, async;
} copies[] = {
    {TEST_DEVICE, TEST_DEVICE, RETURNS, RETURNS},
    {TEST_PINNED, TEST_DEVICE, BLOCKS, RETURNS},
    {TEST_DEVICE, TEST_PINNED, BLOCKS, RETURNS},
    {TEST_REGISTERED, TEST_DEVICE, BLOCKS, RETURNS},
    {TEST_DEVICE, TEST_REGISTERED, BLOCKS, RETURNS},
    {TEST_PAGEABLE, TEST_DEVICE, BLOCKS, RETURNS},
    {TEST_DEVICE, TEST_PAGEABLE, BLOCKS, BLOCKS},
    {TEST_PAGEABLE, TEST_PAGEABLE, BLOCKS, BLOCKS},
    {TEST_PINNED, TEST_PINNED, BLOCKS, BLOCKS},
    {TEST_PINNED, TEST_PAGEABLE, BLOCKS, BLOCKS},
    {TEST_PAGEABLE, TEST_PINNED, BLOCKS, EITHER},
};

// Form 0 is plain and form 1 is asynchronous. Forms 2 and 3 are their 2D twins.
static hipError_t copy_in_form(unsigned form, test_buffer target, test_buffer source) {
    const hipMemcpyKind kind = test_direction(source.kind, target.kind);
    switch (form) {
    case 0:
        return hipMemcpy(target.bytes, source.bytes, 4 * KIB, kind);
    case 1:
        return hipMemcpyAsync(target.bytes, source.bytes, 4 * KIB, kind, NULL);
    case 2:
        return hipMemcpy2D(target.bytes, 128, source.bytes, 96, 64, 64, kind);
    default:
        return hipMemcpy2DAsync(target.bytes, 128, source.bytes, 96, 64, 64, kind, NULL);
    }
}

RH_TEST(copies_block_as_their_kinds_of_memory_say) {
    for (size_t i = 0; i < RH_COUNT(copies); i++) {
        const test_buffer source = test_buffer_create(copies[i].from, 8 * KIB);
        const test_buffer target = test_buffer_create(copies[i].to, 8 * KIB);
        for (unsigned form = 0; form < 4; form++) {
            test_context("form %u, %s to %s", form, test_kind_names[source.kind],
                         test_kind_names[target.kind]);
            const behaviour wanted = form % 2 == 0 ? copies[i].plain : copies[i].async;
            test_gate *gate = hold(NULL, wanted);
            HIP_OK(copy_in_form(form, target, source));
            check_behaviour(gate, wanted);
        }
        test_buffer_destroy(target);
        test_buffer_destroy(source);
    }
}

RH_TEST(a_peer_copy_returns_at_once) {
    const int peer = test_device_count() - 1;
    HIP_OK(hipSetDevice(peer));
    const test_buffer target = test_buffer_create(TEST_DEVICE, 4 * KIB);
    HIP_OK(hipSetDevice(0));
    const test_buffer source = test_buffer_create(TEST_DEVICE, 4 * KIB);
    test_gate *gate = test_stall(NULL);
    HIP_OK(hipMemcpyPeer(target.bytes, peer, source.bytes, 0, 4 * KIB));
    check_behaviour(gate, RETURNS);
    test_buffer_destroy(source);
    test_buffer_destroy(target);
}

RH_TEST(a_plain_copy_waits_for_the_device_that_owns_the_memory) {
    test_need_two_devices();
    const test_buffer word = test_buffer_create(TEST_DEVICE, sizeof(uint32_t));
    test_write_pattern(word.bytes, word.size, 1);
    hipStream_t stream = test_stream_create(hipStreamDefault);
    test_stall_briefly(stream);
    HIP_OK(test_launch_store((void *)word.bytes, 42, stream));
    HIP_OK(hipSetDevice(1));
    uint32_t seen = 0;
    HIP_EXPECT(hipMemcpy(&seen, word.bytes, sizeof seen, hipMemcpyDeviceToHost), hipSuccess);
    RH_EXPECT(seen == 42, "the copy gave %u", seen);
    HIP_OK(hipSetDevice(0));
    HIP_OK(hipStreamDestroy(stream));
    test_buffer_destroy(word);
}

RH_TEST(a_plain_copy_between_devices_waits_for_both) {
    test_need_two_devices();
    const test_buffer source = test_buffer_create(TEST_DEVICE, sizeof(uint32_t));
    test_write_pattern(source.bytes, source.size, 1);
    test_stall_briefly(NULL);
    HIP_OK(test_launch_store((void *)source.bytes, 42, NULL));
    HIP_OK(hipSetDevice(1));
    const test_buffer target = test_buffer_create(TEST_DEVICE, source.size);
    HIP_EXPECT(hipMemcpy(target.bytes, source.bytes, source.size, hipMemcpyDefault), hipSuccess);
    HIP_OK(hipSetDevice(0));
    EXPECT_BYTES(target.bytes, &(uint32_t){42}, target.size);
    test_buffer_destroy(target);
    test_buffer_destroy(source);
}

RH_TEST(a_download_into_pageable_memory_is_done_when_the_call_returns) {
    static const size_t sizes[] = {4, 64 * MIB};
    hipStream_t stream = test_stream_create(hipStreamDefault);
    for (size_t i = 0; i < RH_COUNT(sizes); i++) {
        const size_t last = sizes[i] / 4 - 1;
        uint32_t *device = (void *)test_buffer_create(TEST_DEVICE, sizes[i]).bytes;
        uint32_t on_stack = 0, *host = i == 0 ? &on_stack : calloc(1, sizes[i]);
        test_stall_briefly(stream);
        HIP_OK(test_launch_store(device + last, 42, stream));
        HIP_OK(hipMemcpyAsync(host, device, sizes[i], hipMemcpyDeviceToHost, stream));
        RH_EXPECT(host[last] == 42, "%u at the end of %zu bytes", host[last], sizes[i]);
        if (host != &on_stack)
            free(host);
        HIP_OK(hipFree(device));
    }
    HIP_OK(hipStreamDestroy(stream));
}

RH_TEST(memory_registered_early_is_copied_without_waiting) {
    const test_buffer host = test_buffer_create(TEST_REGISTERED, 8 * MIB);
    const test_buffer device = test_buffer_create(TEST_DEVICE, host.size);
    const test_buffer back = test_buffer_create(TEST_REGISTERED, host.size);
    test_pattern_write(host.bytes, host.size, 3);
    test_gate *gate = test_stall(NULL);
    HIP_OK(hipMemcpyAsync(device.bytes, host.bytes, host.size, hipMemcpyHostToDevice, NULL));
    HIP_OK(hipMemcpyAsync(back.bytes, device.bytes, host.size, hipMemcpyDeviceToHost, NULL));
    check_behaviour(gate, RETURNS);
    EXPECT_PATTERN(back.bytes, back.size, 3);
    test_buffer_destroy(back);
    test_buffer_destroy(device);
    test_buffer_destroy(host);
}

// Together they are more than a stalled stream may hold, and the program never waits by a call.
RH_TEST(uploads_that_are_done_hold_up_no_later_one) {
    const test_buffer host = test_buffer_create(TEST_PAGEABLE, MIB / 2);
    const test_buffer device = test_buffer_create(TEST_DEVICE, host.size);
    hipStream_t stream = test_stream_create(hipStreamDefault);
    const dim3 one = {1, 1, 1};
    for (int round = 0; round < 150; round++) {
        test_gate *gate = test_stall(stream);
        HIP_OK(test_launch_nothing(one, one, 0, NULL));
        HIP_OK(hipMemcpyAsync(device.bytes, host.bytes, host.size, hipMemcpyDefault, stream));
        test_release(gate);
        RH_AWAIT(test_has_passed(gate), "round %d stopped", round);
    }
    HIP_OK(hipStreamDestroy(stream));
    test_buffer_destroy(device);
    test_buffer_destroy(host);
}

RH_TEST(fills_block_as_their_target_says) {
    static const struct {
        test_kind kind;
        size_t offset;
        behaviour plain;
    } fills[] = {{TEST_DEVICE, 0, RETURNS}, {TEST_DEVICE, 256, BLOCKS}, {TEST_PINNED, 0, BLOCKS}};
    for (size_t i = 0; i < RH_COUNT(fills); i++) {
        test_context("%s memory at %zu", test_kind_names[fills[i].kind], fills[i].offset);
        const test_buffer target = test_buffer_create(fills[i].kind, 4 * KIB);
        test_gate *gate = hold(NULL, fills[i].plain);
        HIP_OK(hipMemset(target.bytes + fills[i].offset, 1, KIB));
        check_behaviour(gate, fills[i].plain);
        gate = test_stall(NULL);
        HIP_OK(hipMemsetAsync(target.bytes + fills[i].offset, 1, KIB, NULL));
        check_behaviour(gate, RETURNS);
        test_buffer_destroy(target);
    }
}

RH_TEST(a_free_waits_for_every_stream_of_its_device) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
        test_context("%s memory", test_kind_names[kind]);
        const test_buffer buffer = test_buffer_create(kind, 4 * KIB);
        test_gate *gate = test_stall_briefly(stream);
        HIP_OK(hipSetDevice(test_device_count() - 1));
        test_buffer_destroy(buffer);
        HIP_OK(hipSetDevice(0));
        check_behaviour(gate, kind == TEST_PAGEABLE ? EITHER : BLOCKS);
    }
    HIP_OK(hipStreamDestroy(stream));
}

typedef enum { BY_COPY, BY_FILL, BY_KERNEL, BY_NOTHING, USE_COUNT } use;

static void queue_use(use how, test_buffer buffer, test_buffer local, hipStream_t stream) {
    if (how == BY_COPY)
        HIP_OK(hipMemcpyAsync(local.bytes, buffer.bytes, buffer.size, hipMemcpyDefault, stream));
    if (how == BY_FILL)
        HIP_OK(hipMemsetAsync(buffer.bytes, 1, buffer.size, stream));
    if (how == BY_KERNEL)
        HIP_OK(test_launch_mix(local.bytes, buffer.bytes, buffer.size, stream));
}

// The memory would otherwise be handed out again, or unmapped, under that work.
RH_TEST_ALONE(a_free_waits_for_another_device_only_if_that_was_given_the_memory) {
    test_need_two_devices();
    static const test_kind kinds[] = {TEST_DEVICE, TEST_PINNED, TEST_REGISTERED};
    HIP_OK(hipSetDevice(1));
    HIP_OK(hipDeviceEnablePeerAccess(0, 0));
    const test_buffer local = test_buffer_create(TEST_DEVICE, 4 * KIB);
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    HIP_OK(hipSetDevice(0));
    for (size_t i = 0; i < RH_COUNT(kinds); i++) {
        // The driver's own unregistering waits for every device.
        for (use how = 0; how < (kinds[i] == TEST_REGISTERED ? BY_NOTHING : USE_COUNT); how++) {
            test_context("%s memory, use %d", test_kind_names[kinds[i]], how);
            const test_buffer buffer = test_buffer_create(kinds[i], local.size);
            test_gate *gate = how == BY_NOTHING ? test_stall(stream) : test_stall_briefly(stream);
            queue_use(how, buffer, local, stream);
            test_buffer_destroy(buffer);
            check_behaviour(gate, how == BY_NOTHING ? RETURNS : BLOCKS);
            HIP_OK(hipStreamSynchronize(stream));
        }
    }
}

RH_TEST(a_free_of_pool_memory_waits_for_nothing) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    void *block;
    HIP_OK(hipMallocAsync(&block, MIB, NULL));
    HIP_OK(hipStreamSynchronize(NULL));
    test_gate *gate = test_stall(stream);
    HIP_OK(hipFree(block));
    check_behaviour(gate, RETURNS);
    HIP_OK(hipStreamDestroy(stream));
}

RH_TEST(allocating_and_registering_wait_for_nothing) {
    test_buffer buffers[TEST_KIND_COUNT];
    test_gate *gate = test_stall(NULL);
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++)
        buffers[kind] = test_buffer_create(kind, 70 * MIB);
    check_behaviour(gate, RETURNS);
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++)
        test_buffer_destroy(buffers[kind]);
}

RH_TEST(destroying_a_stream_waits_for_its_work) {
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    test_gate *gate = test_stall_briefly(stream);
    HIP_OK(hipStreamDestroy(stream));
    check_behaviour(gate, BLOCKS);
}
