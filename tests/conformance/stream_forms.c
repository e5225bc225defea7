// Each form of copy, fill and launch writes the right bytes, at its place in the right stream.
#include "conformance/symbols.h"
#include "support/hip_test.h"

#include <string.h>

enum { SIZE = TEST_VARIABLE_BYTES, WIDTH = 24, HEIGHT = 3, DEPTH = 2, VALUE = 0x04030201 };
enum { X = 8, Y = 1, Z = 1, MOST_CASES = 64 };

typedef enum { LINE, RECTANGLE, BOX } shape;
// The last three are sources only: VALUE's low bytes, repeated.
typedef enum { HOST, HOST_2, DEVICE, DEVICE_2, PEER, ARRAY, SYMBOL, FILL8, FILL16, FILL32 } place;
typedef enum { IN_NULL_STREAM, IN_PER_THREAD, IN_STREAM } queue;
typedef enum { BLOCKS, RETURNS, EITHER } behaviour;

// Two sides of a copy never have the same layout, so a call that mixes them up fails.
static struct {
    size_t pitch, rows;
    hipPos start;
    uint8_t *base;
} places[] = {
    [HOST] = {96, 5, {X, Y, Z}, NULL},     [HOST_2] = {32, 4, {4, 0, 0}, NULL},
    [DEVICE] = {128, 6, {16, 2, 0}, NULL}, [DEVICE_2] = {80, 4, {4, 1, 2}, NULL},
    [PEER] = {48, 7, {12, 3, 1}, NULL},    [ARRAY] = {64, SIZE / 64, {X, Y, 0}, NULL},
    [SYMBOL] = {SIZE, 1, {X, 0, 0}, NULL},
};
static hipArray_t array;
static hipStream_t stream, blocking;
// What the places are set from, a copy of that on the host, and where a target is read to.
static uint8_t *stock, pattern[2 * SIZE + MOST_CASES], *result;
static size_t case_count;

static size_t pitch(place of) {
    return places[of].pitch;
}

static size_t offset(place of, size_t y, size_t z) {
    const hipPos start = places[of].start;
    return start.x + (start.y + y + (start.z + z) * places[of].rows) * pitch(of);
}

static uint8_t *at(place of) {
    return places[of].base + offset(of, 0, 0);
}

static hipPitchedPtr pitched(place of, uint8_t *first) {
    return make_hipPitchedPtr(first, pitch(of), pitch(of), places[of].rows);
}

// A test has its process to itself, and frees none of this.
static void set_up(void) {
    const hipChannelFormatDesc format =
        hipCreateChannelDesc(8, 0, 0, 0, hipChannelFormatKindUnsigned);
    for (place i = HOST; i <= PEER; i++) {
        HIP_OK(hipSetDevice(i == PEER ? test_device_count() - 1 : 0));
        places[i].base = test_buffer_create(i < DEVICE ? TEST_PINNED : TEST_DEVICE, SIZE).bytes;
    }
    HIP_OK(hipSetDevice(0));
    HIP_OK(hipMallocArray(&array, &format, pitch(ARRAY), places[ARRAY].rows, hipArrayDefault));
    HIP_OK(hipGetSymbolAddress((void **)&places[SYMBOL].base, test_variable));
    stream = test_stream_create(hipStreamNonBlocking);
    blocking = test_stream_create(hipStreamDefault);
    result = test_buffer_create(TEST_DEVICE, SIZE).bytes;
    stock = test_buffer_create(TEST_DEVICE, sizeof pattern).bytes;
    test_pattern_write(pattern, sizeof pattern, 1);
    test_write(stock, pattern, sizeof pattern);
}

typedef struct {
    queue queue;
    behaviour behaviour;
    place to, from;
    shape shape;
    hipStream_t ordered; // The call must come between this stream's earlier and later work.
    test_gate *gate, *bystander;
} trial;

static void queue_write(place to, const uint8_t *bytes, hipStream_t in) {
    if (to == ARRAY)
        HIP_OK(hipMemcpy2DToArrayAsync(array, 0, 0, bytes, pitch(to), pitch(to), places[to].rows,
                                       hipMemcpyDefault, in));
    else if (to < FILL8)
        HIP_OK(hipMemcpyAsync(places[to].base, bytes, SIZE, hipMemcpyDefault, in));
}

static void queue_read(place from, hipStream_t in) {
    if (from == ARRAY)
        HIP_OK(hipMemcpy2DFromArrayAsync(result, pitch(from), array, 0, 0, pitch(from),
                                         places[from].rows, hipMemcpyDefault, in));
    else
        HIP_OK(hipMemcpyAsync(result, places[from].base, SIZE, hipMemcpyDefault, in));
}

// Both sides get new bytes behind a gate, so a call that runs early leaves wrong ones. One that
// strays into the null stream waits for the bystander.
static trial begin(queue queue, behaviour behaviour, place to, place from, shape shape) {
    const hipStream_t streams[] = {blocking, hipStreamPerThread, stream};
    trial trial = {queue, behaviour, to, from, shape, streams[queue], NULL, NULL};
    RH_REQUIRE(++case_count <= MOST_CASES, "the pattern is too short");
    if (queue != IN_NULL_STREAM)
        trial.bystander = test_stall(blocking);
    trial.gate = (behaviour == RETURNS ? test_stall : test_stall_briefly)(trial.ordered);
    queue_write(from, stock + case_count, trial.ordered);
    queue_write(to, stock + case_count + SIZE, trial.ordered);
    return trial;
}

static void finish(trial trial) {
    uint8_t wanted[SIZE];
    memcpy(wanted, pattern + case_count + SIZE, SIZE);
    for (size_t z = 0; z < (trial.shape == BOX ? DEPTH : 1); z++)
        for (size_t y = 0; y < (trial.shape == LINE ? 1 : HEIGHT); y++)
            for (size_t x = 0; x < WIDTH; x++)
                wanted[offset(trial.to, y, z) + x] =
                    trial.from < FILL8 ? pattern[case_count + offset(trial.from, y, z) + x]
                                       : (uint8_t)(1 + x % (1U << (trial.from - FILL8)));
    RH_EXPECT(trial.behaviour != BLOCKS || test_has_passed(trial.gate), "the call did not wait");
    if (trial.behaviour == BLOCKS && trial.to == HOST)
        EXPECT_BYTES(places[HOST].base, wanted, SIZE);
    queue_read(trial.to, trial.ordered);
    if (trial.behaviour == RETURNS && trial.queue != IN_PER_THREAD)
        HIP_EXPECT(hipStreamQuery(hipStreamPerThread), hipSuccess);
    if (trial.behaviour == RETURNS)
        test_release(trial.gate);
    HIP_OK(hipStreamSynchronize(trial.ordered));
    if (trial.bystander != NULL)
        test_release(trial.bystander);
    HIP_OK(hipDeviceSynchronize());
    EXPECT_BYTES(result, wanted, SIZE);
}

#define CHECK(queue, behaviour, to, from, shape, call)                \
    do {                                                              \
        test_context("%s", #call);                                    \
        const trial trial = begin(queue, behaviour, to, from, shape); \
        HIP_OK(call);                                                 \
        finish(trial);                                                \
    } while (0)

// A plain call and its Async form.
#define CHECK_PAIR(plain, to, from, shape, name, ...)                 \
    CHECK(IN_NULL_STREAM, plain, to, from, shape, name(__VA_ARGS__)); \
    CHECK(IN_STREAM, RETURNS, to, from, shape, name##Async(__VA_ARGS__, stream))

// Those, and their per-thread twins.
#define CHECK_FAMILY(to, from, shape, name, ...)                                        \
    CHECK_PAIR(BLOCKS, to, from, shape, name, __VA_ARGS__);                             \
    CHECK(IN_PER_THREAD, BLOCKS, to, from, shape, name##_spt(__VA_ARGS__));             \
    CHECK(IN_PER_THREAD, RETURNS, to, from, shape, name##Async_spt(__VA_ARGS__, NULL)); \
    CHECK(IN_STREAM, RETURNS, to, from, shape, name##Async_spt(__VA_ARGS__, stream))

static const hipMemcpyKind up = hipMemcpyHostToDevice, down = hipMemcpyDeviceToHost;
static const hipExtent box = {WIDTH, HEIGHT, DEPTH};

RH_TEST_ALONE(each_form_of_a_linear_copy_takes_its_turn) {
    size_t size = 0;
    set_up();
    CHECK_FAMILY(DEVICE, HOST, LINE, hipMemcpy, at(DEVICE), at(HOST), WIDTH, up);
    CHECK_FAMILY(SYMBOL, HOST, LINE, hipMemcpyToSymbol, test_variable, at(HOST), WIDTH, X, up);
    CHECK_FAMILY(HOST, SYMBOL, LINE, hipMemcpyFromSymbol, at(HOST), test_variable, WIDTH, X, down);
    CHECK_PAIR(BLOCKS, DEVICE, HOST, LINE, hipMemcpyHtoD, at(DEVICE), at(HOST), WIDTH);
    CHECK_PAIR(BLOCKS, HOST, DEVICE, LINE, hipMemcpyDtoH, at(HOST), at(DEVICE), WIDTH);
    CHECK_PAIR(RETURNS, DEVICE_2, DEVICE, LINE, hipMemcpyDtoD, at(DEVICE_2), at(DEVICE), WIDTH);
    CHECK_PAIR(RETURNS, PEER, DEVICE, LINE, hipMemcpyPeer, at(PEER), test_device_count() - 1,
               at(DEVICE), 0, WIDTH);
    CHECK(IN_STREAM, BLOCKS, HOST, DEVICE, LINE,
          hipMemcpyWithStream(at(HOST), at(DEVICE), WIDTH, down, stream));
    HIP_OK(hipGetSymbolSize(&size, test_variable));
    RH_EXPECT(size == SIZE, "the variable has %zu bytes", size);
    HIP_EXPECT(hipGetSymbolSize(&size, &size), hipErrorInvalidSymbol);
    HIP_EXPECT(hipMemcpyToSymbolAsync(test_variable, at(HOST), 2, SIZE - 1, up, stream),
               hipErrorInvalidValue);
}

#define DRIVER_SIDE(side, of, type, address)                          \
    .side##MemoryType = hipMemoryType##type, .side##type = (address), \
    .side##XInBytes = places[of].start.x, .side##Y = places[of].start.y, .side##Pitch = pitch(of)
#define RUNTIME_SIDE(side, of) \
    .side##Ptr = pitched(of, places[of].base), .side##Pos = places[of].start

RH_TEST_ALONE(each_form_of_a_shaped_copy_takes_its_turn) {
    set_up();
    const hip_Memcpy2D flat = {
        DRIVER_SIDE(dst, DEVICE, Device, places[DEVICE].base),
        DRIVER_SIDE(src, HOST, Host, at(HOST) - Y * pitch(HOST) - X),
        .WidthInBytes = WIDTH,
        .Height = HEIGHT,
    };
    const HIP_MEMCPY3D deep = {
        DRIVER_SIDE(dst, HOST, Host, places[HOST].base),
        DRIVER_SIDE(src, DEVICE, Device, places[DEVICE].base),
        .dstZ = Z,
        .dstHeight = places[HOST].rows,
        .srcHeight = places[DEVICE].rows,
        .WidthInBytes = WIDTH,
        .Height = HEIGHT,
        .Depth = DEPTH,
    };
    const hipMemcpy3DParms upload = {RUNTIME_SIDE(dst, DEVICE_2), RUNTIME_SIDE(src, HOST),
                                     .extent = box, .kind = up};
    hipMemcpy3DPeerParms across = {RUNTIME_SIDE(dst, PEER), RUNTIME_SIDE(src, DEVICE_2),
                                   .dstDevice = test_device_count() - 1, .extent = box};
    CHECK_FAMILY(HOST, DEVICE, RECTANGLE, hipMemcpy2D, at(HOST), pitch(HOST), at(DEVICE),
                 pitch(DEVICE), WIDTH, HEIGHT, down);
    CHECK_FAMILY(DEVICE_2, HOST, BOX, hipMemcpy3D, &upload);
    CHECK_PAIR(BLOCKS, DEVICE, HOST, RECTANGLE, hipMemcpyParam2D, &flat);
    CHECK(IN_NULL_STREAM, BLOCKS, DEVICE, HOST, RECTANGLE, hipDrvMemcpy2DUnaligned(&flat));
    CHECK_PAIR(BLOCKS, HOST, DEVICE, BOX, hipDrvMemcpy3D, &deep);
    CHECK_PAIR(EITHER, PEER, DEVICE_2, BOX, hipMemcpy3DPeer, &across);
    across.srcDevice = test_device_count();
    HIP_EXPECT(hipMemcpy3DPeer(&across), hipErrorInvalidDevice);
}

RH_TEST_ALONE(each_form_of_an_array_copy_takes_its_turn) {
    set_up();
    CHECK_FAMILY(ARRAY, HOST, RECTANGLE, hipMemcpy2DToArray, array, X, Y, at(HOST), pitch(HOST),
                 WIDTH, HEIGHT, up);
    CHECK_FAMILY(HOST, ARRAY, RECTANGLE, hipMemcpy2DFromArray, at(HOST), pitch(HOST), array, X, Y,
                 WIDTH, HEIGHT, down);
    CHECK(IN_NULL_STREAM, BLOCKS, HOST, ARRAY, LINE,
          hipMemcpyFromArray(at(HOST), array, X, Y, WIDTH, down));
    CHECK(IN_PER_THREAD, BLOCKS, HOST, ARRAY, LINE,
          hipMemcpyFromArray_spt(at(HOST), array, X, Y, WIDTH, down));
    places[ARRAY].start.y = 0; // These reach only the first row.
    CHECK_PAIR(BLOCKS, ARRAY, HOST, LINE, hipMemcpyHtoA, array, X, at(HOST), WIDTH);
    CHECK_PAIR(BLOCKS, HOST, ARRAY, LINE, hipMemcpyAtoH, at(HOST), array, X, WIDTH);
}

// A plain fill blocks, since it starts inside its allocation.
RH_TEST_ALONE(each_form_of_a_fill_takes_its_turn) {
    set_up();
    uint8_t *const to = at(DEVICE);
    const size_t step = pitch(DEVICE);
    const uint8_t byte = (uint8_t)VALUE;
    const uint16_t pair = (uint16_t)VALUE;
    CHECK_FAMILY(DEVICE, FILL8, LINE, hipMemset, to, VALUE, WIDTH);
    CHECK_FAMILY(DEVICE, FILL8, RECTANGLE, hipMemset2D, to, step, VALUE, WIDTH, HEIGHT);
    CHECK_FAMILY(DEVICE, FILL8, BOX, hipMemset3D, pitched(DEVICE, to), VALUE, box);
    CHECK_PAIR(BLOCKS, DEVICE, FILL8, LINE, hipMemsetD8, to, byte, WIDTH);
    CHECK_PAIR(BLOCKS, DEVICE, FILL16, LINE, hipMemsetD16, to, pair, WIDTH / 2);
    CHECK_PAIR(BLOCKS, DEVICE, FILL32, LINE, hipMemsetD32, to, VALUE, WIDTH / 4);
    CHECK_PAIR(BLOCKS, DEVICE, FILL8, RECTANGLE, hipMemsetD2D8, to, step, byte, WIDTH, HEIGHT);
    CHECK_PAIR(BLOCKS, DEVICE, FILL16, RECTANGLE, hipMemsetD2D16, to, step, pair, WIDTH / 2,
               HEIGHT);
    CHECK_PAIR(BLOCKS, DEVICE, FILL32, RECTANGLE, hipMemsetD2D32, to, step, VALUE, WIDTH / 4,
               HEIGHT);
}

static void copy_on_the_host(void *to) {
    memcpy(to, at(HOST), WIDTH);
}

static void copy_in_a_callback(hipStream_t from, hipError_t status, void *to) {
    (void)from;
    if (status == hipSuccess)
        copy_on_the_host(to);
}

#define CHECK_LAUNCH(queue, call) CHECK(queue, RETURNS, DEVICE_2, DEVICE, RECTANGLE, call)

RH_TEST_ALONE(each_form_of_a_launch_takes_its_turn) {
    set_up();
    void *args[] = {&(void *){at(DEVICE_2)}, &places[DEVICE_2].pitch, &(void *){at(DEVICE)},
                    &places[DEVICE].pitch};
    const dim3 grid = {HEIGHT, 1, 1}, block = {WIDTH, 1, 1};
    const hipLaunchConfig_t config = {grid, block, .stream = stream};
    hipFunction_t function;
    HIP_OK(hipGetFuncBySymbol(&function, test_kernel));
    CHECK_LAUNCH(IN_STREAM, hipLaunchKernelExC(&config, test_kernel, args));
    CHECK_LAUNCH(IN_STREAM,
                 hipExtLaunchKernel(test_kernel, grid, block, args, 0, stream, NULL, NULL, 0));
    CHECK_LAUNCH(IN_STREAM, hipModuleLaunchCooperativeKernel(function, HEIGHT, 1, 1, WIDTH, 1, 1, 0,
                                                             stream, args));
    for (queue in = IN_PER_THREAD; in <= IN_STREAM; in++) {
        hipStream_t given = in == IN_STREAM ? stream : NULL;
        CHECK_LAUNCH(in, hipLaunchKernel_spt(test_kernel, grid, block, args, 0, given));
        CHECK_LAUNCH(in, hipLaunchCooperativeKernel_spt(test_kernel, grid, block, args, 0, given));
        CHECK(in, RETURNS, HOST_2, HOST, LINE,
              hipLaunchHostFunc_spt(given, copy_on_the_host, at(HOST_2)));
        CHECK(in, RETURNS, HOST_2, HOST, LINE,
              hipStreamAddCallback_spt(given, copy_in_a_callback, at(HOST_2), 0));
    }
    // A cooperative grid must fit on the device at once.
    HIP_EXPECT(
        hipLaunchCooperativeKernel_spt(test_kernel, (dim3){1 << 24, 1, 1}, block, args, 0, NULL),
        hipErrorCooperativeLaunchTooLarge);
    HIP_EXPECT(
        hipModuleLaunchCooperativeKernel(function, 1 << 24, 1, 1, WIDTH, 1, 1, 0, stream, args),
        hipErrorCooperativeLaunchTooLarge);
}
