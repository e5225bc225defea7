// The fake driver's copies and fills.
#include "support/fake_cuda/regions.h"

#include "base/bulk.h"

#include <string.h>

typedef struct {
    fake_work work;
    rh_box box;
    rh_pattern pattern;
} box_work;

// The stretch of addresses that was last looked up, since a box may have a million rows.
typedef struct {
    const char *start;
    size_t length;
    char *view;
} window;

// Shortens `*size` to what lies in one piece at the view.
static char *look_through(window *self, const char *address, size_t *size) {
    if ((uintptr_t)address - (uintptr_t)self->start >= self->length) {
        fake_lock();
        self->start = address;
        self->view = fake_view(address, &self->length);
        fake_unlock();
    }
    const size_t offset = (size_t)(address - self->start);
    *size = rh_min(*size, self->length - offset);
    return self->view + offset;
}

// Runs without the lock.
static void move_rows(const rh_box *box, bool corrupts) {
    window target = {0}, source = {0};
    for (size_t row = 0; row < box->height * box->depth; row++) {
        const size_t y = row % box->height, z = row / box->height;
        const char *dst = box->dst.base + y * box->dst.pitch + z * box->dst.slice;
        const char *src = box->src.base + y * box->src.pitch + z * box->src.slice;
        for (size_t done = 0, size; done < box->width; done += size) {
            size = box->width - done;
            char *to = look_through(&target, dst + done, &size);
            const char *from = look_through(&source, src + done, &size);
            memmove(to, from, size);
            if (corrupts && row == 0 && done == 0)
                to[size / 2] ^= 0x10;
        }
    }
}

static void run_on_engine(const rh_box *box) {
    static size_t copies;
    const bool corrupts = fake.corrupt_every > 0 && ++copies % fake.corrupt_every == 0;
    fake.usage.copies++;
    fake_unlock();
    move_rows(box, corrupts);
    fake_lock();
}

static bool reaches(const fake_device *device, const rh_box *box, const rh_side *side) {
    return fake_can_reach(device, FAKE_BY_ENGINE, side->base, rh_box_extent(box, side),
                          side == &box->dst);
}

static bool is_pageable(const rh_box *box, const rh_side *side) {
    return fake_region_find(side->base, rh_box_extent(box, side)) == NULL;
}

static const fake_device *home_of(const rh_side *side) {
    const fake_region *region = fake_region_find(side->base, 1);
    return region != NULL && region->type != FAKE_REGISTERED ? region->device : NULL;
}

static CUresult copy(fake_work *work, fake_device *device) {
    const rh_box *box = &((box_work *)work)->box;
    FAKE_RULE(reaches(device, box, &box->dst) && reaches(device, box, &box->src),
              FAKE_ILLEGAL_ADDRESS);
    run_on_engine(box);
    return CUDA_SUCCESS;
}

// A copy with a pageable side, or between two host sides, holds up the caller.
static CUresult submit_copy(CUstream stream, const rh_box *box) {
    const fake_device *device = fake_stream_device(stream);
    FAKE_RULE(device != NULL, FAKE_INVALID_HANDLE);
    if (rh_box_bytes(box) == 0)
        return CUDA_SUCCESS;
    const bool from_pageable = is_pageable(box, &box->src),
               to_pageable = is_pageable(box, &box->dst);
    FAKE_RULE(from_pageable || reaches(device, box, &box->src), FAKE_INVALID_VALUE);
    FAKE_RULE(to_pageable || reaches(device, box, &box->dst), FAKE_INVALID_VALUE);
    if (from_pageable || to_pageable || (!home_of(&box->src) && !home_of(&box->dst))) {
        fake_wait_for_stream(stream);
        FAKE_TRY(device->fault);
        run_on_engine(box);
        return CUDA_SUCCESS;
    }
    const box_work work = {{.run = copy}, .box = *box};
    return fake_enqueue(stream, &work.work, sizeof work);
}

CUresult cuMemcpyAsync(CUaddress dst, CUaddress src, size_t size, CUstream stream) {
    FAKE_ENTER(FAKE_TAKES);
    const rh_box box = rh_box_linear(dst, src, size);
    return submit_copy(stream, &box);
}

static CUresult read_side(const CUcopy3D *copy, const CUcopySide *side, rh_side *out) {
    FAKE_RULE(side->memory_type == CU_MEMORYTYPE_UNIFIED && side->level == 0, FAKE_NOT_SUPPORTED);
    FAKE_RULE(side->pitch >= side->x + copy->width && side->pitch <= INT32_MAX, FAKE_INVALID_VALUE);
    FAKE_RULE(side->rows >= side->y + copy->height || (side->rows == 0 && copy->depth == 1),
              FAKE_INVALID_VALUE);
    const size_t slice = side->pitch * side->rows;
    *out = (rh_side){(char *)side->address + side->x + side->y * side->pitch + side->z * slice,
                     side->pitch, slice};
    return CUDA_SUCCESS;
}

CUresult cuMemcpy3DAsync_v2(const CUcopy3D *copy, CUstream stream) {
    FAKE_ENTER(FAKE_TAKES);
    rh_box box = {.width = copy->width, .height = copy->height, .depth = copy->depth};
    FAKE_TRY(read_side(copy, &copy->src, &box.src));
    FAKE_TRY(read_side(copy, &copy->dst, &box.dst));
    return submit_copy(stream, &box);
}

// The real driver fills with a kernel.
static CUresult fill(fake_work *work, fake_device *device) {
    const box_work *self = (box_work *)work;
    FAKE_RULE(reaches(device, &self->box, &self->box.dst), FAKE_ILLEGAL_ADDRESS);
    fake_compute_begin(device, false);
    rh_bulk_fill(&self->box, self->pattern);
    fake_compute_end(device, false);
    return CUDA_SUCCESS;
}

static CUresult submit_fill(CUaddress base, size_t pitch, rh_pattern pattern, size_t count,
                            size_t rows, CUstream stream) {
    FAKE_ENTER(FAKE_TAKES);
    const rh_box box = {{base, pitch, pitch * rows}, {0}, count * pattern.bytes, rows, 1};
    if (rh_box_bytes(&box) == 0)
        return CUDA_SUCCESS;
    FAKE_RULE(((uintptr_t)base | pitch) % pattern.bytes == 0, FAKE_INVALID_VALUE);
    FAKE_RULE(rows == 1 || pitch >= box.width, FAKE_INVALID_VALUE);
    FAKE_RULE(reaches(fake_current, &box, &box.dst), FAKE_INVALID_VALUE);
    const box_work work = {{.run = fill}, box, pattern};
    return fake_enqueue(stream, &work.work, sizeof work);
}

CUresult cuMemsetD8Async(CUaddress base, unsigned char value, size_t count, CUstream stream) {
    return submit_fill(base, count, (rh_pattern){value, 1}, count, 1, stream);
}

CUresult cuMemsetD16Async(CUaddress base, unsigned short value, size_t count, CUstream stream) {
    return submit_fill(base, count * 2, (rh_pattern){value, 2}, count, 1, stream);
}

CUresult cuMemsetD32Async(CUaddress base, unsigned value, size_t count, CUstream stream) {
    return submit_fill(base, count * 4, (rh_pattern){value, 4}, count, 1, stream);
}

CUresult cuMemsetD2D8Async(CUaddress base, size_t pitch, unsigned char value, size_t count,
                           size_t rows, CUstream stream) {
    return submit_fill(base, pitch, (rh_pattern){value, 1}, count, rows, stream);
}

CUresult cuMemsetD2D16Async(CUaddress base, size_t pitch, unsigned short value, size_t count,
                            size_t rows, CUstream stream) {
    return submit_fill(base, pitch, (rh_pattern){value, 2}, count, rows, stream);
}

CUresult cuMemsetD2D32Async(CUaddress base, size_t pitch, unsigned value, size_t count, size_t rows,
                            CUstream stream) {
    return submit_fill(base, pitch, (rh_pattern){value, 4}, count, rows, stream);
}
