// The model test. It orders conflicting work as a careful program would, and no more than that.
#include "support/model.h"

#include "support/hip_test.h"

#include <stdlib.h>
#include <string.h>

#define STREAM_COUNT 5
#define SLOT_COUNT 10
#define KERNEL_BYTES (64 * KIB)
#define LONGEST_SERIES 150

typedef struct {
    hipStream_t handle;
    hipEvent_t event;
    int device;
    bool blocking; // Ordered with its device's null stream, as that is itself.
} stream;

typedef struct {
    test_buffer buffer;
    bool from_pool;
    int device;
    uint8_t *wanted;
    unsigned readers; // A bit for each stream with work that may still read it,
    unsigned writers; // or write it.
} slot;

typedef struct {
    test_model_plan plan;
    uint64_t random;
    stream streams[STREAM_COUNT];
    slot slots[SLOT_COUNT];
} model;

static size_t below(model *self, size_t bound) {
    return test_random_below(&self->random, bound);
}

static stream *any_stream(model *self) {
    stream *chosen = &self->streams[below(self, STREAM_COUNT)];
    HIP_OK(hipSetDevice(chosen->device));
    return chosen;
}

// Fills and kernels need memory that the stream's own device can reach.
static bool is_reachable(const slot *target, const stream *on) {
    return target->buffer.kind == TEST_DEVICE ? target->device == on->device
                                              : target->buffer.kind != TEST_PAGEABLE;
}

static bool follows_unasked(const stream *later, const stream *earlier) {
    return later == earlier || (later->device == earlier->device && later->blocking &&
                                earlier->blocking && (!later->handle || !earlier->handle));
}

static void follow(model *self, const stream *later, unsigned others) {
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        const stream *earlier = &self->streams[i];
        if (!(others >> i & 1) || follows_unasked(later, earlier))
            continue;
        HIP_OK(hipSetDevice(earlier->device));
        HIP_OK(hipEventRecord(earlier->event, earlier->handle));
        HIP_OK(hipSetDevice(later->device));
        HIP_OK(hipStreamWaitEvent(later->handle, earlier->event, 0));
    }
}

// Work on pageable memory is over, as far as that memory goes, when its call returns.
static void use(model *self, const stream *on, slot *used, bool writes) {
    if (used->buffer.kind == TEST_PAGEABLE)
        return;
    const unsigned bit = 1U << (on - self->streams);
    follow(self, on, used->writers | (writes ? used->readers : 0));
    used->readers = writes ? 0 : used->readers | bit;
    used->writers = writes ? bit : used->writers;
}

static void settle(model *self, slot *used) {
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        const stream *on = &self->streams[i];
        if (!((used->readers | used->writers) >> i & 1))
            continue;
        HIP_OK(hipSetDevice(on->device));
        if (below(self, 2) == 0) {
            HIP_OK(hipStreamSynchronize(on->handle));
        } else {
            HIP_OK(hipEventRecord(on->event, on->handle));
            HIP_OK(hipEventSynchronize(on->event));
        }
    }
    used->readers = used->writers = 0;
}

static void slot_create(model *self, slot *made) {
    const stream *on = any_stream(self);
    const size_t index = (size_t)(made - self->slots);
    const size_t size = self->plan.buffer_bytes / 2 + below(self, self->plan.buffer_bytes / 2);
    *made = (slot){{NULL, size, index < 8 ? index % TEST_KIND_COUNT : TEST_DEVICE},
                   .from_pool = index >= 8,
                   .device = on->device,
                   .wanted = test_buffer_create(TEST_PAGEABLE, size).bytes};
    if (made->from_pool)
        HIP_OK(hipMallocAsync((void **)&made->buffer.bytes, size, on->handle));
    else
        made->buffer = test_buffer_create(made->buffer.kind, size);
    test_pattern_write(made->wanted, size, test_random(&self->random));
    use(self, on, made, true);
    HIP_OK(hipMemcpyAsync(made->buffer.bytes, made->wanted, size, hipMemcpyDefault, on->handle));
}

// A free waits for its own device alone, so only work on the others is waited for here.
static void slot_destroy(model *self, slot *gone) {
    if (gone->from_pool) {
        const stream *on = any_stream(self);
        use(self, on, gone, true);
        HIP_OK(hipFreeAsync(gone->buffer.bytes, on->handle));
    } else {
        for (size_t i = 0; i < STREAM_COUNT; i++) {
            const unsigned keep = self->streams[i].device == gone->device ? ~(1U << i) : ~0U;
            gone->readers &= keep;
            gone->writers &= keep;
        }
        settle(self, gone);
        test_buffer_destroy(gone->buffer);
    }
    free(gone->wanted);
}

// A source, a target and a stream, with the two sides' room. The sides never overlap each other.
typedef struct {
    const stream *on;
    slot *from, *to;
    size_t source, target, room;
} route;

static route choose_route(model *self) {
    route chosen = {any_stream(self), &self->slots[below(self, SLOT_COUNT)],
                    &self->slots[below(self, SLOT_COUNT)], .room = self->plan.buffer_bytes / 2};
    if (chosen.from == chosen.to) {
        chosen.room /= 2;
        *(below(self, 2) == 0 ? &chosen.source : &chosen.target) = chosen.room;
    } else {
        chosen.source = below(self, chosen.from->buffer.size - chosen.room + 1);
        chosen.target = below(self, chosen.to->buffer.size - chosen.room + 1);
    }
    use(self, chosen.on, chosen.from, false);
    use(self, chosen.on, chosen.to, true);
    return chosen;
}

static void copy_within(model *self, const route *way, size_t room, size_t size) {
    const size_t source = way->source + below(self, room - size + 1);
    const size_t target = way->target + below(self, room - size + 1);
    uint8_t *to = way->to->buffer.bytes + target, *from = way->from->buffer.bytes + source;
    const hipMemcpyKind kind = test_direction(way->from->buffer.kind, way->to->buffer.kind);
    if (way->on->handle == NULL && below(self, 4) == 0)
        HIP_OK(hipMemcpy(to, from, size, kind));
    else
        HIP_OK(hipMemcpyAsync(to, from, size, kind, way->on->handle));
    memcpy(way->to->wanted + target, way->from->wanted + source, size);
    if (way->from->buffer.kind == TEST_PAGEABLE)
        from[size - 1] = ++way->from->wanted[source + size - 1];
}

static void step_copy(model *self) {
    const route way = choose_route(self);
    const size_t size =
        below(self, 3) == 0 ? 1 + below(self, way.room) : test_random_size(&self->random, way.room);
    copy_within(self, &way, way.room, size);
}

// Crowds small copies into little room, so that they overlap each other.
static void step_series(model *self) {
    const route way = choose_route(self);
    const size_t room = test_random_size(&self->random, way.room);
    for (size_t left = test_random_size(&self->random, LONGEST_SERIES); left > 0; left--)
        copy_within(self, &way, room, test_random_size(&self->random, room < 9000 ? room : 9000));
}

static void step_copy_rows(model *self) {
    const route way = choose_route(self);
    const size_t width = test_random_size(&self->random, way.room / 4);
    const size_t source_pitch = width + below(self, 70), target_pitch = width + below(self, 70);
    const size_t rows = test_random_size(&self->random, way.room / (width + 70));
    HIP_OK(hipMemcpy2DAsync(way.to->buffer.bytes + way.target, target_pitch,
                            way.from->buffer.bytes + way.source, source_pitch, width, rows,
                            hipMemcpyDefault, way.on->handle));
    for (size_t row = 0; row < rows; row++)
        memcpy(way.to->wanted + way.target + row * target_pitch,
               way.from->wanted + way.source + row * source_pitch, width);
}

static void step_fill(model *self) {
    const route way = choose_route(self);
    const size_t size = test_random_size(&self->random, way.room);
    const int value = (int)below(self, 256);
    if (!is_reachable(way.to, way.on))
        return;
    HIP_OK(hipMemsetAsync(way.to->buffer.bytes + way.target, value, size, way.on->handle));
    memset(way.to->wanted + way.target, value, size);
}

static void step_kernel(model *self) {
    const route way = choose_route(self);
    const size_t size =
        test_random_size(&self->random, way.room < KERNEL_BYTES ? way.room : KERNEL_BYTES);
    if (!is_reachable(way.to, way.on) || !is_reachable(way.from, way.on))
        return;
    HIP_OK(test_launch_mix(way.to->buffer.bytes + way.target, way.from->buffer.bytes + way.source,
                           size, way.on->handle));
    uint8_t *target = way.to->wanted + way.target;
    for (size_t i = 0; i < size; i++)
        target[i] = TEST_MIX(target[i], way.from->wanted[way.source + i]);
}

static void check_slot(model *self, slot *checked) {
    settle(self, checked);
    EXPECT_BYTES(checked->buffer.bytes, checked->wanted, checked->buffer.size);
}

static void step_check(model *self) {
    check_slot(self, &self->slots[below(self, SLOT_COUNT)]);
}

static void step_replace(model *self) {
    slot *replaced = &self->slots[below(self, SLOT_COUNT)];
    slot_destroy(self, replaced);
    slot_create(self, replaced);
}

static void stream_create(model *self, size_t index) {
    stream *made = &self->streams[index];
    made->device = (int)(index / 3) % self->plan.device_count;
    made->blocking = index % 2 == 0;
    HIP_OK(hipSetDevice(made->device));
    if (index > 0)
        made->handle = test_stream_create(made->blocking ? hipStreamDefault : hipStreamNonBlocking);
    HIP_OK(hipEventCreateWithFlags(&made->event, index < 2 ? 0 : hipEventDisableTiming));
}

static void stream_destroy(const stream *gone) {
    HIP_OK(hipEventDestroy(gone->event));
    if (gone->handle != NULL)
        HIP_OK(hipStreamDestroy(gone->handle));
}

static void step_replace_stream(model *self) {
    const size_t index = below(self, STREAM_COUNT);
    stream_destroy(&self->streams[index]);
    stream_create(self, index);
}

void test_model_run(test_model_plan plan) {
    static void (*const steps[])(model *) = {
        step_copy,   step_copy,   step_copy,   step_copy,           step_series,  step_series,
        step_fill,   step_fill,   step_check,  step_check,          step_replace, step_copy_rows,
        step_kernel, step_kernel, step_kernel, step_replace_stream,
    };
    model self = {plan, .random = plan.seed};
    for (size_t i = 0; i < STREAM_COUNT; i++)
        stream_create(&self, i);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        slot_create(&self, &self.slots[i]);
    for (size_t step = 0; step < plan.steps; step++) {
        test_context("seed %llu, step %zu", (unsigned long long)plan.seed, step);
        steps[below(&self, RH_COUNT(steps))](&self);
    }
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        check_slot(&self, &self.slots[i]);
        slot_destroy(&self, &self.slots[i]);
    }
    for (size_t i = 0; i < STREAM_COUNT; i++)
        stream_destroy(&self.streams[i]);
    HIP_OK(hipSetDevice(0));
    HIP_OK(hipStreamSynchronize(NULL));
}
