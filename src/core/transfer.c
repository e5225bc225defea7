#include "core/transfer.h"

#include "base/bulk.h"
#include "copy/routes.h"
#include "copy/staging.h"
#include "core/memory.h"
#include "core/modules.h"
#include "core/notes.h"
#include "core/observer.h"
#include "core/regions.h"
#include "core/registration.h"
#include "core/state.h"
#include "core/virtual.h"

typedef struct {
    rh_allocation memory;
    bool local;   // It is the memory of the stream's own device.
    bool aliased; // Other addresses may reach the same bytes.
} place;

static rh_status check_registration(const char *name, rh_access access, place *out) {
    const rh_mapping_traits traits = rh_registration_traits(&out->memory);
    out->aliased = traits.shared;
    if (access == RH_ACCESS_READ_WRITE && !traits.writable)
        return rh_fail(RH_BAD_ARGUMENT, "%s is in the read-only range registered at %p", name,
                       (void *)out->memory.base);
    return RH_OK;
}

static rh_status locate(rh_device *device, const rh_box *box, const rh_side *side, rh_access access,
                        place *out) {
    const char *name = access == RH_ACCESS_READ ? "the source" : "the destination";
    void *base = side->base;
    if (base == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "%s is NULL", name);
    if (!rh_box_is_linear(box) && side->pitch < box->width)
        return rh_fail(RH_BAD_PITCH, "%s has a pitch of %zu, below the width of %zu", name,
                       side->pitch, box->width);
    const size_t extent = rh_box_extent(box, side);
    if (extent > RH_MAX_BYTES || (box->depth > 1 && side->slice / side->pitch < box->height))
        return rh_fail(RH_BAD_ARGUMENT, "%s cannot hold %zu x %zu x %zu bytes", name, box->width,
                       box->height, box->depth);
    const rh_allocation *memory = &out->memory;
    out->memory = rh_memory_find(base);
    out->local = memory->kind == RH_MEM_DEVICE && memory->device == device->ordinal;
    out->aliased = memory->origin == RH_ORIGIN_MAPPING || memory->origin == RH_ORIGIN_IMPORT;
    if (memory->origin == RH_ORIGIN_NONE)
        return RH_OK;
    if (memory->origin == RH_ORIGIN_MAPPING)
        return rh_virtual_check(base, extent, device, access, &out->local);
    if (!rh_allocation_live(memory))
        return rh_fail(RH_BAD_ARGUMENT, "%s, %p, is freed or unmapped memory", name, base);
    if (!rh_allocation_holds(memory, base, extent))
        return rh_fail(RH_BAD_ARGUMENT, "%s, %zu bytes at %p, runs past the %zu bytes at %p", name,
                       extent, base, memory->size, (void *)memory->base);
    rh_modules_load_for(device, memory);
    return memory->origin == RH_ORIGIN_REGISTRATION ? check_registration(name, access, out) : RH_OK;
}

static rh_status check_direction(rh_direction direction, rh_mem_kind dst, rh_mem_kind src) {
    const bool dst_pageable = dst == RH_MEM_PAGEABLE;
    const bool src_pageable = src == RH_MEM_PAGEABLE;
    if ((direction == RH_DIRECTION_HOST_TO_DEVICE && dst_pageable) ||
        (direction == RH_DIRECTION_DEVICE_TO_HOST && src_pageable) ||
        (direction == RH_DIRECTION_DEVICE_TO_DEVICE && dst_pageable && src_pageable))
        return rh_fail(RH_BAD_ARGUMENT,
                       "the kind of copy names a device, but %s is pageable memory",
                       direction == RH_DIRECTION_DEVICE_TO_HOST ? "the source" : "the destination");
    return RH_OK;
}

bool rh_copy_blocks(const rh_allocation *dst, const rh_allocation *src, rh_call_mode mode) {
    if (mode == RH_CALL_PLAIN)
        return dst->kind != RH_MEM_DEVICE || src->kind != RH_MEM_DEVICE ||
               dst->device != src->device || rh_notes_always_block(dst) ||
               rh_notes_always_block(src);
    return dst->kind == RH_MEM_PAGEABLE ||
           (dst->kind != RH_MEM_DEVICE && src->kind != RH_MEM_DEVICE &&
            src->kind != RH_MEM_PAGEABLE);
}

bool rh_fill_blocks(const rh_allocation *dst, const rh_box *box, rh_call_mode mode) {
    return mode == RH_CALL_PLAIN &&
           (dst->kind != RH_MEM_DEVICE || box->dst.base != dst->base || rh_notes_always_block(dst));
}

// A registered range whose pin fails still works, as the pageable memory that it is.
static void pin_if_needed(place *own, const place *other) {
    const bool device_copies =
        other->memory.kind == RH_MEM_DEVICE || other->memory.kind == RH_MEM_MANAGED;
    if (own->memory.kind == RH_MEM_REGISTERED && device_copies &&
        !rh_registration_pin(&own->memory))
        own->memory.kind = RH_MEM_PAGEABLE;
}

// Pageable memory counts as the pinned staging memory that stands in for it.
static bool kernel_reaches(const place *own) {
    const rh_mem_kind kind = own->memory.kind;
    return !own->aliased && kind != RH_MEM_MANAGED && (kind != RH_MEM_DEVICE || own->local);
}

static rh_reach reach_of(const rh_device *device, const place *dst, const place *src,
                         size_t bytes) {
    if (!device->backend->has_copy_kernels || !kernel_reaches(dst) || !kernel_reaches(src))
        return RH_REACH_NONE;
    if (!dst->local)
        return bytes <= RH_FLAG_BYTES ? RH_REACH_FLAG : RH_REACH_LINK;
    return src->local ? RH_REACH_DEVICE : RH_REACH_LINK;
}

static rh_status take_route(rh_lane *lane, const rh_box *box, const rh_copy_facts *facts,
                            rh_reach reach) {
    bool waits = facts->blocks;
    switch (rh_copy_route(facts)) {
    case RH_ROUTE_HOST:
        return rh_copy_on_host(lane, box);
    case RH_ROUTE_SNAPSHOT:
        return rh_copy_snapshot(lane, box);
    case RH_ROUTE_DOWNLOAD:
        return rh_copy_download(lane, box, reach);
    case RH_ROUTE_COLD:
        return rh_copy_while_cold(lane, box, facts->dst == RH_MEM_PAGEABLE);
    case RH_ROUTE_UPLOAD:
        RH_TRY(rh_copy_upload(lane, box, reach));
        break;
    case RH_ROUTE_DIRECT:
        RH_TRY(rh_copy_direct(lane, box, facts->src == RH_MEM_PAGEABLE ? RH_REACH_NONE : reach));
        waits |= facts->src == RH_MEM_PAGEABLE;
        break;
    }
    return waits ? rh_lane_wait(lane, lane->submitted) : RH_OK;
}

static bool is_plain(const rh_box *box, const char *pageable) {
    const size_t head = (uintptr_t)pageable % RH_PAGE_BYTES;
    rh_allocation near;
    return rh_box_is_linear(box) &&
           !rh_regions_find(pageable - head, rh_round_up(head + box->width, RH_PAGE_BYTES), &near);
}

// Some facts take time to learn, so each is looked into only where it could change the route.
static rh_status learn_costly_facts(rh_lane *lane, const rh_box *box, rh_copy_facts *facts) {
    const rh_route first_choice = rh_copy_route(facts);
    if (first_choice == RH_ROUTE_SNAPSHOT)
        facts->idle = rh_lane_poll(lane, lane->submitted) == RH_OK;
    if (first_choice != RH_ROUTE_UPLOAD && first_choice != RH_ROUTE_DOWNLOAD)
        return RH_OK;
    const bool upload = first_choice == RH_ROUTE_UPLOAD;
    facts->staging_cold = rh_staging_is_cold(lane->lanes);
    if (facts->staging_cold || (upload && facts->blocks))
        facts->plain = is_plain(box, upload ? box->src.base : box->dst.base);
    facts->idle = true;
    if (rh_copy_route(facts) != RH_ROUTE_COLD)
        return RH_OK;
    if (facts->blocks)
        RH_TRY(rh_lane_wait(lane, lane->submitted));
    facts->idle = rh_lane_poll(lane, lane->submitted) == RH_OK && !rh_lanes_stalling(lane->lanes);
    return RH_OK;
}

static bool is_empty(const rh_box *box) {
    return box->width == 0 || box->height == 0 || box->depth == 0;
}

// The one device, other than the stream's, whose memory a copy touches; or NULL.
static rh_device *foreign_owner(const place *dst, const place *src) {
    const rh_allocation *near = dst->memory.kind == RH_MEM_DEVICE ? &dst->memory : &src->memory;
    const bool one_device = src->memory.kind != RH_MEM_DEVICE || src->memory.device == near->device;
    if (near->kind != RH_MEM_DEVICE || !one_device || dst->local || src->local ||
        dst->memory.origin == RH_ORIGIN_MAPPING || src->memory.origin == RH_ORIGIN_MAPPING)
        return NULL;
    return rh_device_at(near->device);
}

// As in ROCm, so that the copy waits for that device's kernels whichever device is current.
static rh_status copy_in_null_stream_of(rh_device *owner, rh_stream *stream, const rh_box *box,
                                        rh_direction direction) {
    rh_stream *theirs = NULL;
    RH_TRY(rh_stream_null(owner, &theirs));
    RH_TRY(rh_stream_follow(theirs, stream));
    RH_TRY(rh_copy(theirs, box, direction, RH_CALL_PLAIN));
    return rh_stream_follow(stream, theirs);
}

// As in CUDA, a plain copy between two devices comes after the earlier work of both.
static rh_status follow_owner(rh_stream *stream, const place *own) {
    rh_stream *theirs = NULL;
    if (own->memory.kind != RH_MEM_DEVICE || own->local)
        return RH_OK;
    RH_TRY(rh_stream_null(rh_device_at(own->memory.device), &theirs));
    return rh_stream_follow(stream, theirs);
}

rh_status rh_copy(rh_stream *stream, const rh_box *box, rh_direction direction, rh_call_mode mode) {
    rh_device *device = stream->device;
    rh_lane *lane = rh_stream_lane(stream);
    place dst;
    place src;
    if (is_empty(box))
        return RH_OK;
    RH_TRY(locate(device, box, &box->src, RH_ACCESS_READ, &src));
    if (src.memory.kind == RH_MEM_PAGEABLE || direction == RH_DIRECTION_HOST_TO_HOST)
        rh_bulk_prefetch(box->src.base, box->width, RH_PREFETCH_EARLY);
    RH_TRY(locate(device, box, &box->dst, RH_ACCESS_READ_WRITE, &dst));
    RH_TRY(check_direction(direction, dst.memory.kind, src.memory.kind));
    // The runtime's own streams, which serve HSA, take no turn in any null stream.
    const bool joins_owners = mode == RH_CALL_PLAIN && stream->kind != RH_STREAM_INTERNAL;
    rh_device *owner = joins_owners ? foreign_owner(&dst, &src) : NULL;
    if (owner != NULL)
        return copy_in_null_stream_of(owner, stream, box, direction);
    if (joins_owners) {
        RH_TRY(follow_owner(stream, &dst));
        RH_TRY(follow_owner(stream, &src));
    }
    pin_if_needed(&dst, &src);
    pin_if_needed(&src, &dst);
    RH_TRY(rh_stream_order(stream));

    rh_box simple = *box;
    rh_box_simplify(&simple);
    rh_copy_facts facts = {.dst = dst.memory.kind,
                           .src = src.memory.kind,
                           .bytes = rh_box_bytes(box),
                           .blocks = rh_copy_blocks(&dst.memory, &src.memory, mode),
                           .device_is_host = device->backend->is_host,
                           .fast_paths = !rh_settings_get()->direct};
    // With nothing to wait for, handing a plain copy to another thread only slows it.
    facts.blocks |= facts.device_is_host && mode == RH_CALL_PLAIN && rh_lane_known_idle(lane);
    if (!facts.blocks) {
        rh_memory_lend(&dst.memory, device);
        rh_memory_lend(&src.memory, device);
    }
    RH_TRY(learn_costly_facts(lane, &simple, &facts));
    return take_route(lane, &simple, &facts,
                      facts.fast_paths ? reach_of(device, &dst, &src, facts.bytes) : RH_REACH_NONE);
}

// For a fill or a word: the box's `dst`, which is taken `unit` bytes at a time.
static rh_status locate_units(rh_device *device, const rh_box *box, uint32_t unit, rh_access access,
                              place *out) {
    void *base = box->dst.base;
    RH_TRY(locate(device, box, &box->dst, access, out));
    if (out->memory.kind == RH_MEM_PAGEABLE)
        return rh_fail(RH_BAD_ARGUMENT, "%p is pageable memory", base);
    if (((uintptr_t)base | (rh_box_is_linear(box) ? 0 : box->dst.pitch)) % unit != 0)
        return rh_fail(RH_BAD_ARGUMENT, "%p%s is not aligned to %u bytes", base,
                       rh_box_is_linear(box) ? "" : ", or its pitch,", unit);
    return RH_OK;
}

rh_status rh_fill(rh_stream *stream, const rh_box *box, rh_pattern pattern, rh_call_mode mode) {
    rh_lane *lane = rh_stream_lane(stream);
    place dst;
    if (is_empty(box))
        return RH_OK;
    RH_TRY(locate_units(stream->device, box, pattern.bytes, RH_ACCESS_READ_WRITE, &dst));
    RH_TRY(rh_stream_order(stream));

    const rh_mem_kind kind = dst.memory.kind;
    rh_command command = {.type = RH_COMMAND_FILL, .box = *box, .pattern = pattern};
    command.box.src = (rh_side){NULL, box->dst.pitch, box->dst.slice};
    rh_box_simplify(&command.box);
    const bool blocks = rh_fill_blocks(&dst.memory, box, mode);
    const bool host_reaches =
        stream->device->backend->is_host || kind == RH_MEM_PINNED || kind == RH_MEM_REGISTERED;
    if ((blocks && host_reaches) ||
        (kind == RH_MEM_REGISTERED && !rh_registration_pin(&dst.memory))) {
        RH_TRY(rh_lane_wait(lane, lane->submitted));
        rh_bulk_fill(&command.box, pattern);
        return RH_OK;
    }
    if (!blocks)
        rh_memory_lend(&dst.memory, stream->device);
    RH_TRY(rh_lane_submit(lane, &command));
    return blocks ? rh_lane_wait(lane, lane->submitted) : RH_OK;
}

static rh_status submit_word(rh_stream *stream, rh_command_type type, const rh_word *word) {
    const rh_box box = rh_box_linear(word->address, NULL, word->bytes);
    const rh_access access = type == RH_COMMAND_WRITE_WORD ? RH_ACCESS_READ_WRITE : RH_ACCESS_READ;
    place found;
    void *reached;
    RH_TRY(locate_units(stream->device, &box, word->bytes, access, &found));
    rh_memory_lend(&found.memory, stream->device);
    if (found.memory.kind == RH_MEM_REGISTERED)
        RH_TRY(rh_host_device_pointer(word->address, &reached));
    return rh_stream_submit(stream, &(rh_command){.type = type, .word = *word});
}

rh_status rh_stream_write_word(rh_stream *stream, const rh_word *word) {
    RH_NOTIFY(RH_NOTICE_UNSEEN_WRITE, .address = word->address);
    return submit_word(stream, RH_COMMAND_WRITE_WORD, word);
}

rh_status rh_stream_await_word(rh_stream *stream, const rh_word *word) {
    rh_modules_load_all(stream->device);
    RH_TRY(submit_word(stream, RH_COMMAND_AWAIT_WORD, word));
    RH_NOTIFY(RH_NOTICE_WORD_AWAITED, .stream = stream);
    return RH_OK;
}
