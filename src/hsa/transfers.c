// The entry points that copy and fill.
#include "core/memory.h"
#include "core/observer.h"
#include "core/position.h"
#include "core/transfer.h"
#include "hsa/agents.h"
#include "hsa/copies.h"

#define ALL_ENGINES ((1U << RH_ENGINE_COUNT) - 1)

// Blocking calls have a stream apart from HIP's, whose work HSA does not wait for.
static rh_status blocking_stream(const void *first, const void *second, rh_stream **out) {
    static rh_stream *_Atomic streams[RH_MAX_DEVICES];
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    const rh_allocation sides[] = {rh_memory_find(second), rh_memory_find(first)};
    for (size_t i = 0; i < RH_COUNT(sides); i++) {
        if (sides[i].kind == RH_MEM_DEVICE && rh_allocation_live(&sides[i]))
            device = rh_device_at(sides[i].device);
    }
    if ((*out = streams[device->ordinal]) != NULL)
        return RH_OK;
    rh_stream *made;
    RH_TRY(rh_stream_create(device, RH_STREAM_INTERNAL, 0, &made));
    if (!atomic_compare_exchange_strong(&streams[device->ordinal], out, made))
        return rh_stream_destroy(made);
    *out = made;
    return RH_OK;
}

static rh_status copy_and_wait(const rh_box *box) {
    rh_stream *stream;
    RH_TRY(blocking_stream(box->src.base, box->dst.base, &stream));
    RH_TRY(rh_copies_start(stream, box, true));
    return rh_stream_synchronize(stream);
}

hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size) {
    RH_HSA_ENTER();
    RH_HSA_NEED(dst);
    RH_HSA_NEED(src);
    const rh_box box = rh_box_linear(dst, src, size);
    return rh_hsa_result(__func__, copy_and_wait(&box));
}

static rh_status fill_and_wait(const rh_box *box, rh_pattern pattern) {
    rh_stream *stream;
    RH_TRY(blocking_stream(box->dst.base, NULL, &stream));
    RH_NOTIFY(RH_NOTICE_UNSEEN_WRITE, .address = box->dst.base);
    RH_TRY(rh_fill(stream, box, pattern, RH_CALL_PLAIN));
    return rh_stream_synchronize(stream);
}

hsa_status_t hsa_amd_memory_fill(void *ptr, uint32_t value, size_t count) {
    RH_HSA_ENTER();
    RH_HSA_NEED(ptr);
    RH_HSA_CHECK((uintptr_t)ptr % sizeof value == 0, INVALID_ARGUMENT,
                 "ptr = %p is not a multiple of 4", ptr);
    const rh_box box = rh_box_linear(ptr, NULL, rh_saturating_product(count, sizeof value));
    return rh_hsa_allocation_result(__func__,
                                    fill_and_wait(&box, (rh_pattern){value, sizeof value}));
}

static hsa_status_t choose_engine(const char *call, hsa_agent_t dst_agent, hsa_agent_t src_agent,
                                  rh_copy_request *request) {
    rh_device *dst;
    rh_device *src;
    RH_HSA_TRY(rh_agent_find(call, dst_agent, &dst));
    RH_HSA_TRY(rh_agent_find(call, src_agent, &src));
    request->device = src != NULL ? src : dst;
    request->engine = RH_ENGINE_ACROSS;
    if ((src == NULL) != (dst == NULL))
        request->engine = src == NULL ? RH_ENGINE_UP : RH_ENGINE_DOWN;
    return rh_hsa_result(call,
                         request->device != NULL ? RH_OK : rh_device_current(&request->device));
}

// `engines` has the one bit of the engine that the caller wants, or none.
static hsa_status_t copy_linear(const char *call, hsa_agent_t dst_agent, hsa_agent_t src_agent,
                                uint32_t engines, rh_copy_request request) {
    RH_HSA_TRY(choose_engine(call, dst_agent, src_agent, &request));
    if (request.box.dst.base == NULL || request.box.src.base == NULL)
        return rh_hsa_refuse(call, HSA_STATUS_ERROR_INVALID_ARGUMENT, "dst or src is NULL");
    if (engines != 0)
        request.engine = rh_lowest_bit(engines);
    return rh_copies_submit(call, &request);
}

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
                                       hsa_agent_t src_agent, size_t size,
                                       uint32_t dependency_count, const hsa_signal_t *dependencies,
                                       hsa_signal_t completion) {
    const rh_copy_request request = {.box = rh_box_linear(dst, src, size),
                                     .after = {dependency_count, dependencies},
                                     .completion = completion};
    return copy_linear(__func__, dst_agent, src_agent, 0, request);
}

hsa_status_t
hsa_amd_memory_async_copy_on_engine(void *dst, hsa_agent_t dst_agent, const void *src,
                                    hsa_agent_t src_agent, size_t size, uint32_t dependency_count,
                                    const hsa_signal_t *dependencies, hsa_signal_t completion,
                                    hsa_amd_sdma_engine_id_t engine, bool force_engine) {
    (void)force_engine;
    RH_HSA_CHECK(__builtin_popcount(engine) == 1 && (engine & ALL_ENGINES) != 0, INVALID_ARGUMENT,
                 "engine = %#x is not one of %#x", engine, ALL_ENGINES);
    const rh_copy_request request = {.box = rh_box_linear(dst, src, size),
                                     .after = {dependency_count, dependencies},
                                     .completion = completion};
    return copy_linear(__func__, dst_agent, src_agent, engine, request);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t dst_agent, hsa_agent_t src_agent,
                                               uint32_t *engines) {
    RH_HSA_TRY(choose_engine(__func__, dst_agent, src_agent, &(rh_copy_request){0}));
    RH_HSA_NEED(engines);
    return RH_HSA_PUT(engines, uint32_t, ALL_ENGINES);
}

hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t dst_agent, hsa_agent_t src_agent,
                                                      uint32_t *engines) {
    rh_copy_request request;
    RH_HSA_TRY(choose_engine(__func__, dst_agent, src_agent, &request));
    RH_HSA_NEED(engines);
    return RH_HSA_PUT(engines, uint32_t, 1U << request.engine);
}

static rh_status place(const char *name, const hsa_pitched_ptr_t *memory, const hsa_dim3_t *at,
                       const rh_box *box, rh_side *out) {
    *out = (rh_side){memory->base, memory->pitch, memory->slice};
    RH_TRY(rh_position_apply(name, (rh_position){at->x, at->y, at->z}, box, out));
    if (box->depth == 1)
        out->slice = rh_saturating_product(out->pitch, box->height);
    else if (out->slice % out->pitch != 0)
        return rh_fail(RH_BAD_PITCH, "slice = %zu is not a multiple of pitch = %zu", out->slice,
                       out->pitch);
    return RH_OK;
}

hsa_status_t
hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
                               const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset,
                               const hsa_dim3_t *range, hsa_agent_t agent,
                               hsa_amd_copy_direction_t direction, uint32_t dependency_count,
                               const hsa_signal_t *dependencies, hsa_signal_t completion) {
    rh_copy_request request = {.after = {dependency_count, dependencies}, .completion = completion};
    RH_HSA_TRY(rh_agent_find_gpu(__func__, agent, &request.device));
    RH_HSA_CHECK(dst && dst_offset && src && src_offset && range, INVALID_ARGUMENT,
                 "a side, an offset or the range is NULL");
    RH_HSA_CHECK(direction >= hsaHostToDevice && direction <= hsaDeviceToDevice, INVALID_ARGUMENT,
                 "direction = %u names no device", direction);
    request.engine = RH_ENGINE_UP + (direction - hsaHostToDevice);
    rh_box *box = &request.box;
    if (range->x > 0 && range->y > 0 && range->z > 0) {
        *box = (rh_box){.width = range->x, .height = range->y, .depth = range->z};
        RH_HSA_TRY(rh_hsa_result(__func__, place("destination", dst, dst_offset, box, &box->dst)));
        RH_HSA_TRY(rh_hsa_result(__func__, place("source", src, src_offset, box, &box->src)));
    }
    return rh_copies_submit(__func__, &request);
}
