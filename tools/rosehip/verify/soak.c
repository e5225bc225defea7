// Draws a copy from a seed, makes it, and checks its bytes and those around them.
#include "verify/soak.h"

#include <stdio.h>

#include "base/util.h"
#include "common/pattern.h"
#include "common/team.h"

// The bytes on either side of a copy that must stay as they were.
#define GUARD_BYTES 256
// A copy starts anywhere in the first so many bytes of its buffer.
#define OFFSET_RANGE (8 * RH_PAGE_BYTES)
#define MOST_PIECES 300
#define MOST_ROWS 4096

typedef enum { STYLE_BLOCKING, STYLE_QUEUED, STYLE_PIECES, STYLE_PITCHED, STYLE_COUNT } copy_style;

// One side of a copy, with its guards. It first holds the pattern from `position`.
typedef struct {
    memory_kind kind;
    char *bytes;
    size_t pitch;
    size_t span;
    uint64_t position;
} area;

typedef struct {
    copy_style style;
    size_t width;
    size_t rows;
    area from;
    area to;
} drawn_copy;

static size_t buffer_bytes(const soak_plan *plan) {
    return OFFSET_RANGE + plan->largest + 2 * GUARD_BYTES;
}

size_t soak_footprint(const soak_plan *plan) {
    return buffer_bytes(plan) * (1 + 2 * (size_t)__builtin_popcount(plan->kinds));
}

static rh_status draw_area(soak *self, uint64_t *random, const drawn_copy *copy, int which,
                           area *out) {
    do
        out->kind = (memory_kind)(random_next(random) % KIND_COUNT);
    while (!kind_set_has(self->plan->kinds, out->kind));
    void **buffer = &self->buffers[out->kind][which];
    if (*buffer == NULL)
        RH_TRY(memory_acquire(out->kind, buffer_bytes(self->plan), buffer));
    // Every alignment from 1 byte to a page comes up, since each may take a route of its own.
    const size_t alignment = (size_t)1 << random_next(random) % 13;
    out->bytes = (char *)*buffer + rh_round_down(random_next(random) % OFFSET_RANGE, alignment);
    const size_t room = self->plan->largest / copy->rows - copy->width;
    out->pitch = copy->width + random_next(random) % (rh_min(room, RH_PAGE_BYTES) + 1);
    out->span = (copy->rows - 1) * out->pitch + copy->width + 2 * GUARD_BYTES;
    out->position = random_next(random) >> 1;
    return RH_OK;
}

static rh_status draw_copy(soak *self, uint64_t *random, drawn_copy *copy) {
    copy->style = (copy_style)(random_next(random) % STYLE_COUNT);
    // Half of the rounds are large: those are where the bytes, and so most faults, are.
    const size_t largest = self->plan->largest;
    const size_t size =
        random_size(random, random_next(random) % 2 ? 1 : largest / 16 + 1, largest);
    copy->rows = copy->style == STYLE_PITCHED ? random_size(random, 1, rh_min(size, MOST_ROWS)) : 1;
    copy->width = size / copy->rows;
    RH_TRY(draw_area(self, random, copy, 0, &copy->from));
    return draw_area(self, random, copy, 1, &copy->to);
}

static rh_status copy_and_wait(const soak *self, void *to, const void *from, size_t size) {
    TRY_CALL(MemcpyAsync, (to, from, size, hipMemcpyDefault, self->stream));
    return CALL(StreamSynchronize, (self->stream));
}

static rh_status fill_area(const soak *self, const area *side) {
    const bool remote = kind_on_device(side->kind);
    pattern_fill(remote ? self->window : side->bytes, side->span, side->position);
    return remote ? copy_and_wait(self, side->bytes, self->window, side->span) : RH_OK;
}

static rh_status make_copy(const soak *self, const drawn_copy *copy, uint64_t *random) {
    char *to = copy->to.bytes + GUARD_BYTES;
    const char *from = copy->from.bytes + GUARD_BYTES;
    const hipMemcpyKind direction = kind_direction(copy->from.kind, copy->to.kind);
    if (copy->style == STYLE_BLOCKING || copy->style == STYLE_PITCHED) {
        RH_TRY(copy->style == STYLE_BLOCKING
                   ? CALL(Memcpy, (to, from, copy->width, direction))
                   : CALL(Memcpy2D, (to, copy->to.pitch, from, copy->from.pitch, copy->width,
                                     copy->rows, direction)));
        return CALL(StreamSynchronize, (NULL));
    }
    const size_t pieces = copy->style == STYLE_PIECES ? random_size(random, 2, MOST_PIECES) : 1;
    for (size_t left = pieces, done = 0; done < copy->width; left--) {
        const size_t rest = copy->width - done;
        const size_t size = left == 1 ? rest : random_size(random, 1, rh_divide_up(rest, left));
        TRY_CALL(MemcpyAsync, (to + done, from + done, size, direction, self->stream));
        done += size;
    }
    return CALL(StreamSynchronize, (self->stream));
}

// `bytes` shows the destination's area, whose part from `offset` should hold `position`'s pattern.
static rh_status check_part(const drawn_copy *copy, const uint8_t *bytes, size_t offset,
                            size_t size, uint64_t position) {
    const size_t wrong = pattern_mismatch(bytes + offset, size, position);
    if (wrong == size)
        return RH_OK;
    static const char *const styles[] = {"blocking", "queued", "piecewise", "pitched"};
    const uint8_t found = bytes[offset + wrong];
    const uint8_t expected = pattern_byte(position + wrong);
    return rh_fail(RH_WRONG_BYTES,
                   "mismatch at address %p: 0x%02x, not 0x%02x (bits 0x%02x), %s a %s %s>%s copy "
                   "of %zu bytes, at offset %td",
                   (void *)(copy->to.bytes + offset + wrong), found, expected, found ^ expected,
                   position == copy->to.position + offset ? "beside" : "in", styles[copy->style],
                   kind_name(copy->from.kind), kind_name(copy->to.kind), copy->width * copy->rows,
                   (ptrdiff_t)(offset + wrong) - GUARD_BYTES);
}

static rh_status check_copy(const soak *self, const drawn_copy *copy) {
    const uint8_t *bytes = (const uint8_t *)copy->to.bytes;
    if (kind_on_device(copy->to.kind)) {
        RH_TRY(copy_and_wait(self, self->window, bytes, copy->to.span));
        bytes = self->window;
    }
    size_t checked = 0;
    for (size_t row = 0; row < copy->rows; row++) {
        const size_t start = GUARD_BYTES + row * copy->to.pitch;
        RH_TRY(check_part(copy, bytes, checked, start - checked, copy->to.position + checked));
        RH_TRY(check_part(copy, bytes, start, copy->width,
                          copy->from.position + GUARD_BYTES + row * copy->from.pitch));
        checked = start + copy->width;
    }
    return check_part(copy, bytes, checked, GUARD_BYTES, copy->to.position + checked);
}

rh_status soak_round(soak *self) {
    if (self->stream == NULL)
        TRY_CALL(StreamCreate, (&self->stream));
    if (self->window == NULL)
        RH_TRY(memory_acquire(KIND_PINNED, buffer_bytes(self->plan), &self->window));
    uint64_t random = self->seed;
    drawn_copy copy = {0};
    RH_TRY(draw_copy(self, &random, &copy));
    RH_TRY(fill_area(self, &copy.to));
    RH_TRY(fill_area(self, &copy.from));
    const double start = seconds_now();
    RH_TRY(make_copy(self, &copy, &random));
    self->copy_seconds += seconds_now() - start;
    RH_TRY(check_copy(self, &copy));
    self->rounds++;
    self->bytes += copy.width * copy.rows;
    self->seed = random_next(&random);
    return RH_OK;
}

rh_status soak_finish(soak *self) {
    for (memory_kind kind = 0; kind < KIND_COUNT; kind++)
        for (size_t i = 0; i < RH_COUNT(self->buffers[kind]); i++)
            if (self->buffers[kind][i] != NULL)
                RH_TRY(memory_release(kind, self->buffers[kind][i], buffer_bytes(self->plan)));
    if (self->window != NULL)
        RH_TRY(memory_release(KIND_PINNED, self->window, buffer_bytes(self->plan)));
    return self->stream != NULL ? CALL(StreamDestroy, (self->stream)) : RH_OK;
}
