// Long series of small copies, which the runtime may batch, behave as if each ran by itself.
#include "support/hip_test.h"

#include <stdlib.h>
#include <string.h>

// Several times what one batch holds.
#define SERIES_LENGTH 700
#define ARENA_BYTES (96 * KIB)

// One buffer of each kind, and what it must hold once the stream is done.
typedef struct {
    hipStream_t stream;
    test_buffer buffers[TEST_KIND_COUNT];
    uint8_t wanted[TEST_KIND_COUNT][ARENA_BYTES];
} series;

static series *series_start(void) {
    series *self = malloc(sizeof *self);
    RH_REQUIRE(self != NULL, "no memory");
    self->stream = test_stream_create(hipStreamNonBlocking);
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
        self->buffers[kind] = test_buffer_create(kind, ARENA_BYTES);
        test_pattern_write(self->wanted[kind], ARENA_BYTES, kind);
        test_write(self->buffers[kind].bytes, self->wanted[kind], ARENA_BYTES);
    }
    return self;
}

static void series_copy(series *self, test_kind to, size_t target, test_kind from, size_t source,
                        size_t size) {
    HIP_OK(hipMemcpyAsync(self->buffers[to].bytes + target, self->buffers[from].bytes + source,
                          size, test_direction(from, to), self->stream));
    memcpy(self->wanted[to] + target, self->wanted[from] + source, size);
}

static void series_check(series *self) {
    HIP_OK(hipStreamSynchronize(self->stream));
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++)
        EXPECT_BYTES(self->buffers[kind].bytes, self->wanted[kind], ARENA_BYTES);
}

static void series_finish(series *self) {
    series_check(self);
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++)
        test_buffer_destroy(self->buffers[kind]);
    HIP_OK(hipStreamDestroy(self->stream));
    free(self);
}

static const struct {
    test_kind from, to;
} routes[] = {
    {TEST_PINNED, TEST_DEVICE},   {TEST_DEVICE, TEST_PINNED},     {TEST_REGISTERED, TEST_DEVICE},
    {TEST_PAGEABLE, TEST_DEVICE}, {TEST_DEVICE, TEST_REGISTERED}, {TEST_DEVICE, TEST_DEVICE},
};

// Copies go from the lower half of one buffer to the upper half of another, `step` bytes on each.
static void check_stepped_series(size_t step, size_t size) {
    series *self = series_start();
    for (size_t r = 0; r < RH_COUNT(routes); r++) {
        test_context("%s to %s", test_kind_names[routes[r].from], test_kind_names[routes[r].to]);
        for (size_t i = 0; i < SERIES_LENGTH; i++)
            series_copy(self, routes[r].to, ARENA_BYTES / 2 + i * step, routes[r].from, i * 53 + r,
                        size);
        series_check(self);
    }
    series_finish(self);
}

RH_TEST(queued_copies_to_separate_places_all_arrive) {
    check_stepped_series(64, 64);
    check_stepped_series(61, 37);
}

RH_TEST(the_later_of_two_overlapping_copies_wins) {
    check_stepped_series(48, 4096);
    check_stepped_series(1, 2);
}

RH_TEST(the_last_copy_to_one_place_wins) {
    check_stepped_series(0, 8192);
}

RH_TEST(each_queued_copy_reads_what_the_one_before_wrote) {
    series *self = series_start();
    for (size_t i = 0; i < SERIES_LENGTH; i++)
        series_copy(self, TEST_DEVICE, (i + 1) * 100, TEST_DEVICE, i * 100, 100);
    series_check(self);
    for (size_t i = 0; i < SERIES_LENGTH / 2; i++) {
        series_copy(self, TEST_DEVICE, i * 129, TEST_PINNED, i * 130, 128);
        series_copy(self, TEST_PINNED, (i + 1) * 130, TEST_DEVICE, i * 129, 128);
    }
    series_finish(self);
}

RH_TEST(a_queued_copy_reads_its_source_before_the_next_overwrites_it) {
    series *self = series_start();
    for (size_t i = 0; i < SERIES_LENGTH; i++)
        series_copy(self, TEST_DEVICE, i * 100, TEST_DEVICE, (i + 1) * 100, 100);
    series_finish(self);
}

RH_TEST(a_repeated_copy_moves_its_bytes_again) {
    series *self = series_start();
    for (size_t i = 0; i < SERIES_LENGTH / 3; i++) {
        series_copy(self, TEST_DEVICE, 0, TEST_PINNED, 0, 512);
        series_copy(self, TEST_REGISTERED, i * 256, TEST_DEVICE, 0, 256);
        series_copy(self, TEST_PINNED, 0, TEST_DEVICE, 1024 + i * 17, 512);
    }
    series_finish(self);
}

RH_TEST(queued_uploads_from_one_pageable_word_each_take_its_value_at_the_call) {
    series *self = series_start();
    for (uint64_t word = 0; word < SERIES_LENGTH * 8; word++) {
        HIP_OK(hipMemcpyAsync(self->buffers[TEST_DEVICE].bytes + word * 8, &word, 8,
                              hipMemcpyHostToDevice, self->stream));
        memcpy(self->wanted[TEST_DEVICE] + word * 8, &word, 8);
    }
    series_finish(self);
}

RH_TEST(random_queued_copies_keep_their_order) {
    series *self = series_start();
    uint64_t random = test_seed();
    for (size_t i = 0; i < 8 * SERIES_LENGTH; i++) {
        const size_t r = test_random_below(&random, RH_COUNT(routes));
        const size_t size = test_random_size(&random, 9000);
        const size_t source = test_random_below(&random, ARENA_BYTES - size);
        const size_t target = test_random_below(&random, ARENA_BYTES - size);
        if (routes[r].from != routes[r].to || source + size <= target || target + size <= source)
            series_copy(self, routes[r].to, target, routes[r].from, source, size);
    }
    series_finish(self);
}

RH_TEST(kernels_and_fills_keep_their_place_among_queued_copies) {
    series *self = series_start();
    uint8_t *device = self->buffers[TEST_DEVICE].bytes, *wanted = self->wanted[TEST_DEVICE];
    for (size_t i = 0; i < SERIES_LENGTH; i++) {
        series_copy(self, TEST_DEVICE, i * 64, TEST_PINNED, i * 32, 64);
        if (i % 97 == 96) {
            HIP_OK(test_launch_mix(device, device, i * 65, self->stream));
            for (size_t at = 0; at < i * 65; at++)
                wanted[at] = TEST_MIX(wanted[at], wanted[at]);
        } else if (i % 41 == 40) {
            HIP_OK(hipMemsetAsync(device + i * 63, (int)i, 999, self->stream));
            memset(wanted + i * 63, (int)i, 999);
        }
    }
    series_finish(self);
}

RH_TEST(queued_copies_finish_with_no_further_call) {
    static const size_t lengths[] = {1, 2, 5, 33, 127, 129, SERIES_LENGTH};
    series *self = series_start();
    for (size_t l = 0; l < RH_COUNT(lengths); l++) {
        for (size_t i = 0; i < lengths[l]; i++)
            series_copy(self, TEST_PINNED, i * 64, TEST_DEVICE, i * 64 + l + 1, 64);
        RH_AWAIT(test_equal_meanwhile(self->buffers[TEST_PINNED].bytes, self->wanted[TEST_PINNED],
                                      lengths[l] * 64),
                 "the last of %zu copies never ran", lengths[l]);
    }
    series_finish(self);
}

RH_TEST(a_downloaded_flag_arrives_after_the_data_queued_before_it) {
    const size_t piece = 128 * KIB, data = 32 * piece;
    const test_buffer device = test_buffer_create(TEST_DEVICE, data + 4);
    const test_buffer pinned = test_buffer_create(TEST_PINNED, device.size);
    hipStream_t stream = test_stream_create(hipStreamNonBlocking);
    for (uint32_t round = 1; round <= 20; round++) {
        const uint32_t word = round * 0x01010101;
        HIP_OK(hipMemsetAsync(device.bytes, (int)round, device.size, stream));
        memset(pinned.bytes, 0, pinned.size);
        HIP_OK(hipStreamSynchronize(stream));
        for (size_t at = 0; at <= data; at += piece)
            HIP_OK(hipMemcpyAsync(pinned.bytes + at, device.bytes + at, at < data ? piece : 4,
                                  hipMemcpyDeviceToHost, stream));
        const double deadline = test_seconds() + TEST_PATIENCE_SECONDS;
        while (!test_equal_meanwhile(pinned.bytes + data, (const void *)&word, 4))
            RH_REQUIRE(test_seconds() < deadline, "the flag never came");
        for (size_t end = piece; end <= data; end += piece)
            RH_EXPECT(test_equal_meanwhile(pinned.bytes + end - 4, (const void *)&word, 4),
                      "the flag came before the bytes at %zu", end - 4);
        HIP_OK(hipStreamSynchronize(stream));
    }
    HIP_OK(hipStreamDestroy(stream));
    test_buffer_destroy(pinned);
    test_buffer_destroy(device);
}

RH_TEST(an_event_covers_the_copies_queued_before_it) {
    series *self = series_start();
    hipStream_t other = test_stream_create(hipStreamNonBlocking), first = self->stream;
    hipEvent_t copied;
    HIP_OK(hipEventCreateWithFlags(&copied, hipEventDisableTiming));
    for (size_t i = 0; i < SERIES_LENGTH; i++)
        series_copy(self, TEST_DEVICE, i * 64, TEST_PINNED, i * 64, 64);
    HIP_OK(hipEventRecord(copied, first));
    HIP_OK(hipStreamWaitEvent(other, copied, 0));
    self->stream = other;
    for (size_t i = SERIES_LENGTH; i-- > 0;)
        series_copy(self, TEST_REGISTERED, i * 64, TEST_DEVICE, i * 64, 64);
    series_finish(self);
    HIP_OK(hipEventDestroy(copied));
    HIP_OK(hipStreamDestroy(first));
}

RH_TEST(a_free_waits_for_the_copies_queued_from_its_block) {
    series *self = series_start();
    const test_buffer source = test_buffer_create(TEST_DEVICE, ARENA_BYTES);
    test_write_pattern(source.bytes, ARENA_BYTES, 77);
    test_pattern_write(self->wanted[TEST_PINNED], SERIES_LENGTH * 64, 77);
    for (size_t at = 0; at < SERIES_LENGTH * 64; at += 64)
        HIP_OK(hipMemcpyAsync(self->buffers[TEST_PINNED].bytes + at, source.bytes + at, 64,
                              hipMemcpyDeviceToHost, self->stream));
    test_buffer_destroy(source);
    EXPECT_PATTERN(self->buffers[TEST_PINNED].bytes, SERIES_LENGTH * 64, 77);
    series_finish(self);
}

static bool is_batched(series *self) {
    const size_t launches = fake_cuda_find()->usage().launches;
    for (size_t i = 0; i < SERIES_LENGTH; i++)
        series_copy(self, TEST_DEVICE, i * 64, TEST_PINNED, i * 64, 64);
    series_check(self);
    return fake_cuda_find()->usage().launches > launches;
}

RH_TEST(a_series_is_batched_but_a_lone_copy_waits_for_no_company) {
    const fake_cuda_controls *fake = test_need_fake();
    series *self = series_start();
    RH_AWAIT(is_batched(self), "no series was batched, so the tests above have missed that route");
    const size_t calls = fake->usage().calls;
    series_copy(self, TEST_DEVICE, 0, TEST_PINNED, 64, 64);
    RH_EXPECT(fake->usage().calls > calls, "the copy was held back");
    series_finish(self);
}
