// Arrays, and the copies that reach them.
#include "support/hip_test.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 37,
    HEIGHT = 11,
    DEPTH = 5,
    ELEMENT = 4,
    ROW = WIDTH * ELEMENT,
    SLICE = ROW * HEIGHT
};

static const hipChannelFormatDesc two_shorts = {16, 16, 0, 0, hipChannelFormatKindUnsigned};

static hipArray_t create(size_t height, size_t depth) {
    hipArray_t array;
    HIP_OK(hipMalloc3DArray(&array, &two_shorts, make_hipExtent(WIDTH, height, depth), 0));
    return array;
}

RH_TEST(an_array_describes_itself_in_every_form) {
    hipArray_t array = create(HEIGHT, DEPTH);
    hipChannelFormatDesc format;
    hipExtent extent;
    HIP_ARRAY3D_DESCRIPTOR driver;
    unsigned flags = 1, type = 0;
    HIP_OK(hipArrayGetInfo(&format, &extent, &flags, array));
    HIP_OK(hipArray3DGetDescriptor(&driver, array));
    HIP_OK(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, array));
    RH_EXPECT(memcmp(&format, &two_shorts, sizeof format) == 0 && flags == 0, "format or flags");
    RH_EXPECT(extent.width == WIDTH && extent.height == HEIGHT && extent.depth == DEPTH, "extent");
    RH_EXPECT(driver.Format == HIP_AD_FORMAT_UNSIGNED_INT16 && driver.NumChannels == 2, "format");
    RH_EXPECT(type == hipMemoryTypeArray, "type %u", type);
    HIP_OK(hipFreeArray(array));
}

RH_TEST(a_driver_style_array_keeps_its_format_and_shape) {
    const HIP_ARRAY_DESCRIPTOR flat = {WIDTH, HEIGHT, HIP_AD_FORMAT_HALF, 4};
    const HIP_ARRAY3D_DESCRIPTOR deep = {
        WIDTH, HEIGHT, DEPTH, HIP_AD_FORMAT_SIGNED_INT8, 2, hipArraySurfaceLoadStore};
    const hipChannelFormatDesc formats[] = {{16, 16, 16, 16, hipChannelFormatKindFloat},
                                            {8, 8, 0, 0, hipChannelFormatKindSigned}};
    hipArray_t arrays[2];
    HIP_ARRAY_DESCRIPTOR got;
    HIP_OK(hipArrayCreate(&arrays[0], &flat));
    HIP_OK(hipArray3DCreate(&arrays[1], &deep));
    HIP_OK(hipArrayGetDescriptor(&got, arrays[0]));
    EXPECT_BYTES(&got, &flat, sizeof flat);
    for (size_t i = 0; i < RH_COUNT(arrays); i++) {
        hipChannelFormatDesc format;
        hipExtent extent;
        unsigned flags;
        HIP_OK(hipGetChannelDesc(&format, arrays[i]));
        HIP_OK(hipArrayGetInfo(NULL, &extent, &flags, arrays[i]));
        EXPECT_BYTES(&format, &formats[i], sizeof format);
        EXPECT_BYTES(&extent, (&(hipExtent){WIDTH, HEIGHT, i * DEPTH}), sizeof extent);
        RH_EXPECT(flags == i * deep.Flags, "array %zu has flags %#x", i, flags);
        HIP_OK(hipArrayDestroy(arrays[i]));
        HIP_EXPECT(hipArrayGetDescriptor(&got, arrays[i]), hipErrorInvalidHandle);
    }
}

RH_TEST(a_bad_array_is_refused) {
    static const struct {
        hipChannelFormatDesc format;
        hipExtent extent;
        unsigned flags;
    } rows[] = {
        {{8, 0, 0, 0, hipChannelFormatKindFloat}, {1, 1, 0}, 0},
        {{8, 8, 8, 0, hipChannelFormatKindSigned}, {1, 1, 0}, 0},
        {{8, 16, 0, 0, hipChannelFormatKindSigned}, {1, 1, 0}, 0},
        {{8, 0, 8, 0, hipChannelFormatKindSigned}, {1, 1, 0}, 0},
        {{8, 0, 0, 0, hipChannelFormatKindSigned}, {0, 1, 0}, 0},
        {{8, 0, 0, 0, hipChannelFormatKindSigned}, {1, 0, 1}, 0},
        {{8, 0, 0, 0, hipChannelFormatKindSigned}, {SIZE_MAX, 2, 2}, 0},
        {{8, 0, 0, 0, hipChannelFormatKindSigned}, {1, 1, 1}, hipArrayTextureGather},
        {{8, 0, 0, 0, hipChannelFormatKindSigned}, {1, 1, 0}, 0x100},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        hipArray_t array;
        test_context("row %zu", i);
        HIP_EXPECT(hipMalloc3DArray(&array, &rows[i].format, rows[i].extent, rows[i].flags),
                   hipErrorInvalidValue);
    }
}

RH_TEST_ALONE(a_free_or_a_reset_ends_an_array) {
    hipArray_t freed = create(HEIGHT, 0), reset = create(HEIGHT, 0);
    char byte = 0;
    HIP_OK(hipFreeArray(freed));
    HIP_EXPECT(hipFreeArray(freed), hipErrorContextIsDestroyed);
    HIP_OK(hipDeviceReset());
    HIP_EXPECT(hipArrayGetInfo(NULL, NULL, NULL, reset), hipErrorInvalidHandle);
    HIP_EXPECT(hipMemcpyHtoA(reset, 0, &byte, 1), hipErrorInvalidValue);
}

RH_TEST(a_rectangle_of_an_array_changes_and_nothing_else) {
    enum { X = 8, Y = 3, COLUMNS = 40, ROWS = 6, PITCH = 50 };
    for (test_kind kind = 0; kind < TEST_KIND_COUNT; kind++) {
        test_context("from %s memory", test_kind_names[kind]);
        uint8_t wanted[SLICE], patch[PITCH * ROWS], got[SLICE];
        test_pattern_write(wanted, sizeof wanted, 1);
        test_pattern_write(patch, sizeof patch, 2);
        const test_buffer source = test_buffer_create(kind, sizeof patch);
        test_write(source.bytes, patch, sizeof patch);
        hipArray_t array = create(HEIGHT, 0), twin = create(HEIGHT, 0);
        HIP_OK(hipMemcpyToArray(array, 0, 0, wanted, SLICE, hipMemcpyHostToDevice));
        HIP_OK(hipMemcpy2DToArrayAsync(array, X, Y, source.bytes, PITCH, COLUMNS, ROWS,
                                       hipMemcpyDefault, NULL));
        HIP_OK(hipMemcpy2DArrayToArray(twin, 0, 0, array, 0, 0, ROW, HEIGHT, hipMemcpyDefault));
        HIP_OK(hipMemcpy2DFromArray(got, ROW, twin, 0, 0, ROW, HEIGHT, hipMemcpyDeviceToHost));
        for (size_t row = 0; row < ROWS; row++)
            memcpy(wanted + (Y + row) * ROW + X, patch + row * PITCH, COLUMNS);
        EXPECT_BYTES(got, wanted, SLICE);
        HIP_OK(hipFreeArray(twin));
        HIP_OK(hipFreeArray(array));
        test_buffer_destroy(source);
    }
}

RH_TEST(a_3d_copy_counts_an_arrays_positions_in_elements) {
    static uint8_t whole[SLICE * DEPTH];
    uint8_t got[2][3][4 * ELEMENT];
    test_pattern_write(whole, sizeof whole, 3);
    hipArray_t array = create(HEIGHT, DEPTH);
    HIP_OK(hipMemcpy3D(&(hipMemcpy3DParms){.dstArray = array,
                                           .srcPtr = {whole, ROW, ROW, HEIGHT},
                                           .extent = {WIDTH, HEIGHT, DEPTH},
                                           .kind = hipMemcpyHostToDevice}));
    hipMemcpy3DParms down = {.srcArray = array,
                             .srcPos = {WIDTH - 4, 2, 3},
                             .dstPtr = {got, sizeof got[0][0], sizeof got[0][0], 3},
                             .extent = {4, 3, 2},
                             .kind = hipMemcpyDeviceToHost};
    HIP_OK(hipMemcpy3D(&down));
    for (size_t z = 0; z < 2; z++)
        for (size_t y = 0; y < 3; y++)
            EXPECT_BYTES(got[z][y], whole + (3 + z) * SLICE + (3 + y) * ROW - sizeof got[z][y],
                         sizeof got[z][y]);
    // Each of these would still end inside the array's memory.
    down.srcPos = make_hipPos(WIDTH - 3, 0, 0);
    HIP_EXPECT(hipMemcpy3D(&down), hipErrorInvalidValue);
    down.srcPos = make_hipPos(0, HEIGHT - 2, 0);
    HIP_EXPECT(hipMemcpy3D(&down), hipErrorInvalidValue);
    HIP_OK(hipFreeArray(array));
}

RH_TEST(runs_of_bytes_pass_through_arrays) {
    enum { SIZE = 64 };
    uint8_t bytes[SIZE];
    test_pattern_write(bytes, SIZE, 4);
    hipArray_t first = create(HEIGHT, 0), second = create(0, 0);
    const test_buffer device = test_buffer_create(TEST_DEVICE, SIZE);
    HIP_OK(hipMemcpyHtoA(first, 4, bytes, SIZE));
    HIP_OK(hipMemcpyAtoA(second, 20, first, 4, SIZE));
    HIP_OK(hipMemcpyAtoD(device.bytes, second, 20, SIZE));
    HIP_OK(hipMemcpyDtoA(first, ROW - SIZE, device.bytes, SIZE));
    memset(bytes, 0, SIZE);
    HIP_OK(hipMemcpyAtoH(bytes, first, ROW - SIZE, SIZE));
    EXPECT_PATTERN(bytes, SIZE, 4);
    HIP_EXPECT(hipMemcpyAtoH(bytes, first, ROW - SIZE + 1, SIZE), hipErrorInvalidValue);
    HIP_EXPECT(hipMemcpyAtoH(bytes, first, SIZE_MAX, SIZE), hipErrorInvalidValue);
    test_buffer_destroy(device);
    HIP_OK(hipFreeArray(second));
    HIP_OK(hipFreeArray(first));
}
