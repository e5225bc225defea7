// 2D and 3D copies and fills write their rows, and leave the bytes between them alone.
#include "support/hip_test.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    size_t width, height, depth;
    size_t source_pitch, target_pitch;
    size_t spare_rows; // At the end of each slice.
} shape_case;

static const shape_case shapes[] = {
    {1, 1, 1, 1, 1, 0},
    {1, 1000, 1, 3, 7, 0},
    {4, 333, 1, 4, 12, 0},
    {255, 17, 1, 256, 301, 0},
    {1024, 512, 1, 1024, 1024, 0},
    {1042, 512, 1, 1042, 1042, 0},
    {1530, 512, 1, 1530, 1530, 0},
    {257, 9001, 1, 300, 259, 0},
    {MIB + 3, 3, 1, MIB + 5, MIB + 64, 0},
    {5, 3, 4, 8, 6, 2},
    {64, 16, 9, 64, 64, 0},
    {64, 16, 9, 64, 64, 1},
    {1001, 1, 70, 1003, 1024, 3},
    {333, 101, 41, 340, 335, 2},
};

static size_t row_offset(const shape_case *shape, size_t pitch, size_t row) {
    return (row / shape->height * (shape->height + shape->spare_rows) + row % shape->height) *
           pitch;
}

// Up to the last byte of the last row: a copy must not ask for the padding after that.
static size_t span_of(const shape_case *shape, size_t pitch) {
    return row_offset(shape, pitch, shape->height * shape->depth - 1) + shape->width;
}

static hipPitchedPtr pitched(const shape_case *shape, void *bytes, size_t pitch) {
    return (hipPitchedPtr){bytes, pitch, shape->width, shape->height + shape->spare_rows};
}

static void copy_shape(const shape_case *shape, test_buffer target, test_buffer source,
                       bool as_3d) {
    const hipMemcpyKind kind = test_direction(source.kind, target.kind);
    if (as_3d) {
        const hipMemcpy3DParms copy = {
            .srcPtr = pitched(shape, source.bytes, shape->source_pitch),
            .dstPtr = pitched(shape, target.bytes, shape->target_pitch),
            .extent = {shape->width, shape->height, shape->depth},
            .kind = kind,
        };
        HIP_OK(hipMemcpy3DAsync(&copy, NULL));
    } else {
        HIP_OK(hipMemcpy2DAsync(target.bytes, shape->target_pitch, source.bytes,
                                shape->source_pitch, shape->width, shape->height, kind, NULL));
    }
    HIP_OK(hipStreamSynchronize(NULL));
}

static void check_shape(const shape_case *shape, test_kind from, test_kind to, bool as_3d) {
    test_context("%zu x %zu x %zu, %s to %s", shape->width, shape->height, shape->depth,
                 test_kind_names[from], test_kind_names[to]);
    const test_buffer source = test_buffer_create(from, span_of(shape, shape->source_pitch));
    const test_buffer target = test_buffer_create(to, span_of(shape, shape->target_pitch));
    uint8_t *sent = test_buffer_create(TEST_PAGEABLE, source.size).bytes;
    uint8_t *wanted = test_buffer_create(TEST_PAGEABLE, target.size).bytes;
    test_pattern_write(sent, source.size, 1);
    test_pattern_write(wanted, target.size, 2);
    test_write(source.bytes, sent, source.size);
    test_write(target.bytes, wanted, target.size);
    for (size_t row = 0; row < shape->height * shape->depth; row++)
        memcpy(wanted + row_offset(shape, shape->target_pitch, row),
               sent + row_offset(shape, shape->source_pitch, row), shape->width);

    copy_shape(shape, target, source, as_3d);
    EXPECT_BYTES(target.bytes, wanted, target.size);
    free(wanted);
    free(sent);
    test_buffer_destroy(target);
    test_buffer_destroy(source);
}

RH_TEST(shaped_copies_write_their_rows_and_nothing_else) {
    for (size_t i = 0; i < RH_COUNT(shapes); i++)
        for (test_kind from = 0; from < TEST_KIND_COUNT; from++)
            for (test_kind to = 0; to < TEST_KIND_COUNT; to++)
                check_shape(&shapes[i], from, to, shapes[i].depth > 1 || (from + to) % 2 == 0);
}

RH_TEST(a_million_rows_of_one_byte_arrive) {
    static const shape_case column = {1, 1 << 20, 1, 3, 5, 0};
    for (test_kind host = TEST_PAGEABLE; host <= TEST_PINNED; host++) {
        check_shape(&column, host, TEST_DEVICE, false);
        check_shape(&column, TEST_DEVICE, host, false);
    }
}

static atomic_bool copying;

static void copy_or_spin(size_t thread) {
    static const shape_case long_shapes[] = {{70 * MIB + 3, 1, 1, 70 * MIB + 3, 70 * MIB + 3, 0},
                                             {1001, 3001, 23, 1003, 1024, 3}};
    while (thread > 0 && copying) {
    }
    for (size_t i = 0; thread == 0 && i < RH_COUNT(long_shapes); i++) {
        check_shape(&long_shapes[i], TEST_PAGEABLE, TEST_DEVICE, true);
        check_shape(&long_shapes[i], TEST_DEVICE, TEST_PAGEABLE, true);
    }
    copying = false;
}

// Threads then take whole slices through staging memory, and slices end in the middle of rows.
RH_TEST_HEAVY(long_copies_arrive_while_every_cpu_is_busy) {
    if (test_running_on() == TEST_ON_CPU)
        test_skip("a CPU device stages nothing");
    copying = true;
    test_run_threads(copy_or_spin, (size_t)sysconf(_SC_NPROCESSORS_ONLN) + 1);
}

RH_TEST(a_3d_copy_starts_at_its_positions) {
    enum { PITCH = 32, ROWS = 8, SLICES = 6 };
    uint8_t sent[SLICES][ROWS][PITCH], wanted[SLICES][ROWS][PITCH];
    const test_buffer target = test_buffer_create(TEST_DEVICE, sizeof wanted);
    test_pattern_write(sent, sizeof sent, 1);
    test_pattern_write(wanted, sizeof wanted, 2);
    test_write(target.bytes, wanted, sizeof wanted);
    const hipMemcpy3DParms copy = {
        .srcPtr = {sent, PITCH, PITCH, ROWS},
        .srcPos = {3, 1, 2},
        .dstPtr = {target.bytes, PITCH, PITCH, ROWS},
        .dstPos = {10, 4, 1},
        .extent = {11, 4, 3},
        .kind = hipMemcpyHostToDevice,
    };
    HIP_OK(hipMemcpy3D(&copy));
    for (size_t z = 0; z < 3; z++)
        for (size_t y = 0; y < 4; y++)
            memcpy(&wanted[z + 1][y + 4][10], &sent[z + 2][y + 1][3], 11);
    EXPECT_BYTES(target.bytes, wanted, sizeof wanted);
    test_buffer_destroy(target);
}

RH_TEST(shaped_fills_write_their_rows_and_nothing_else) {
    for (size_t i = 0; i < RH_COUNT(shapes); i++) {
        const shape_case *shape = &shapes[i];
        const size_t pitch = shape->target_pitch;
        test_context("%zu x %zu x %zu", shape->width, shape->height, shape->depth);
        const test_buffer target = test_buffer_create(TEST_DEVICE, span_of(shape, pitch));
        test_write_pattern(target.bytes, target.size, i);
        uint8_t *wanted = test_read(target.bytes, target.size);
        for (size_t row = 0; row < shape->height * shape->depth; row++)
            memset(wanted + row_offset(shape, pitch, row), 0x5A, shape->width);
        if (shape->depth == 1)
            HIP_OK(hipMemset2D(target.bytes, pitch, 0x5A, shape->width, shape->height));
        else
            HIP_OK(hipMemset3D(pitched(shape, target.bytes, pitch), 0x5A,
                               (hipExtent){shape->width, shape->height, shape->depth}));
        EXPECT_BYTES(target.bytes, wanted, target.size);
        free(wanted);
        test_buffer_destroy(target);
    }
}
