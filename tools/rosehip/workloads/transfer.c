// Keeps the rings, hands out their stretches, and checks what copies left in them.
#include "workloads/transfer.h"

#include <string.h>

#include "base/util.h"
#include "common/team.h"

// Twice the largest default copy, and several times the largest last-level cache.
#define RING_BYTES (528 * RH_MIB)
#define QUICK_RING_BYTES (40 * RH_MIB)

static struct {
    size_t size;
    size_t cursor;
    void *sources[KIND_COUNT];
    void *destinations[KIND_COUNT];
} rings;

void transfer_add_rows(transfer *move, piece rows, size_t from_skew, size_t to_skew) {
    const size_t start = move->span > 0 ? move->span : RH_PAGE_BYTES;
    rows.from = start + from_skew;
    rows.to = start + to_skew;
    const size_t end = rh_max(rows.from + (rows.count - 1) * rows.from_pitch,
                              rows.to + (rows.count - 1) * rows.to_pitch);
    // The gap also keeps a runtime from merging neighbours into one copy.
    move->span = rh_round_up(end + rows.size + 1, RH_PAGE_BYTES);
    move->pieces[move->piece_count++] = rows;
}

void transfer_add(transfer *move, size_t size) {
    const bool ragged = size % RH_CACHE_LINE != 0;
    const size_t turn = move->piece_count;
    transfer_add_rows(move, (piece){.size = size, .count = 1}, ragged ? (1 + turn * 6) % 61 : 0,
                      ragged ? turn * 11 % 59 : 0);
}

static rh_status fill_share(void *ring, size_t begin, size_t end) {
    pattern_fill((char *)ring + begin, end - begin, begin);
    return RH_OK;
}

static rh_status zero_share(void *ring, size_t begin, size_t end) {
    memset((char *)ring + begin, 0, end - begin);
    return RH_OK;
}

static rh_status upload(void *device, const void *host, size_t size) {
    TRY_CALL(Memcpy, (device, host, size, hipMemcpyHostToDevice));
    return CALL(DeviceSynchronize, ());
}

static rh_status acquire_on_peer(int device, void **ring) {
    int count = 0;
    TRY_CALL(GetDeviceCount, (&count));
    if (count < 2)
        return rh_fail(RH_NOT_SUPPORTED, "there is no second device");
    const int peer = (device + 1) % count;
    int reachable = 0;
    TRY_CALL(DeviceCanAccessPeer, (&reachable, device, peer));
    static bool enabled;
    if (reachable && !enabled)
        TRY_CALL(DeviceEnablePeerAccess, (peer, 0));
    TRY_CALL(SetDevice, (peer));
    if (reachable && !enabled)
        TRY_CALL(DeviceEnablePeerAccess, (device, 0));
    enabled = true;
    RH_TRY(memory_acquire(KIND_PEER, rings.size, ring));
    return CALL(SetDevice, (device));
}

// A device's rings are filled from the pinned ones, and read back through them.
static rh_status prepare_ring(void **set, memory_kind kind, int device) {
    if (kind == KIND_NONE || set[kind] != NULL)
        return RH_OK;
    if (!kind_on_device(kind)) {
        RH_TRY(memory_acquire(kind, rings.size, &set[kind]));
        return team_share(rings.size, set == rings.sources ? fill_share : zero_share, set[kind]);
    }
    RH_TRY(prepare_ring(set, KIND_PINNED, device));
    RH_TRY(kind == KIND_PEER ? acquire_on_peer(device, &set[kind])
                             : memory_acquire(kind, rings.size, &set[kind]));
    return upload(set[kind], set[KIND_PINNED], rings.size);
}

static rh_status resize_rings(size_t size) {
    for (memory_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (rings.sources[kind] != NULL)
            RH_TRY(memory_release(kind, rings.sources[kind], rings.size));
        if (rings.destinations[kind] != NULL)
            RH_TRY(memory_release(kind, rings.destinations[kind], rings.size));
    }
    memset(&rings, 0, sizeof rings);
    rings.size = size;
    return RH_OK;
}

static char *stretch_of(void *ring, size_t start) {
    return ring != NULL ? (char *)ring + start : NULL;
}

rh_status transfer_open(const trial *run, transfer *moves, size_t count,
                        const memory_kind (*kinds)[2]) {
    size_t span = 0;
    for (size_t i = 0; i < count; i++)
        span += moves[i].span;
    // A stretch larger than the default ring outgrows every cache, and is cold when it comes again.
    if (span > rings.size)
        RH_TRY(resize_rings(rh_max(span, run->quick ? QUICK_RING_BYTES : RING_BYTES)));
    if (rings.cursor + span > rings.size)
        rings.cursor = 0;
    for (size_t i = 0; i < count; i++) {
        const memory_kind from = kinds[i][0];
        const memory_kind to = kinds[i][1];
        RH_TRY(prepare_ring(rings.sources, from, run->device));
        RH_TRY(prepare_ring(rings.destinations, to, run->device));
        transfer *move = &moves[i];
        move->to_kind = to;
        move->direction = kind_direction(from, to);
        move->start = rings.cursor;
        move->source = stretch_of(rings.sources[from], move->start);
        move->destination = stretch_of(rings.destinations[to], move->start);
        rings.cursor += move->span;
    }
    return RH_OK;
}

rh_status transfer_open_one(const trial *run, transfer *move, memory_kind from, memory_kind to) {
    const memory_kind kinds[1][2] = {{from, to}};
    return transfer_open(run, move, 1, kinds);
}

typedef struct {
    const transfer *move;
    uint8_t *bytes; // The destination, or a download of it.
} inspection;

static rh_status check_gap(const uint8_t *bytes, size_t begin, size_t end) {
    const size_t wrong = begin + constant_mismatch(bytes + begin, end - begin, 0);
    if (wrong == end)
        return RH_OK;
    return rh_fail(RH_WRONG_BYTES, "0x%02x was written outside the range, at offset %zu",
                   bytes[wrong], wrong);
}

// Checks the part from `begin` to `end` of one row of a piece.
static rh_status check_row(const inspection *look, const piece *rows, size_t row, size_t begin,
                           size_t end) {
    const transfer *move = look->move;
    const size_t inside = begin - (rows->to + row * rows->to_pitch);
    const uint64_t position = move->start + rows->from + row * rows->from_pitch + inside;
    const uint8_t *bytes = look->bytes + begin;
    const size_t wrong = move->fill != 0 ? constant_mismatch(bytes, end - begin, move->fill)
                                         : pattern_mismatch(bytes, end - begin, position);
    if (wrong == end - begin)
        return RH_OK;
    return rh_fail(RH_WRONG_BYTES,
                   "wrong bytes: operation %td, row %zu, byte %zu of %zu is 0x%02x, "
                   "not 0x%02x",
                   rows - move->pieces, row, inside + wrong, rows->size, bytes[wrong],
                   move->fill != 0 ? move->fill : pattern_byte(position + wrong));
}

static rh_status check_range(const inspection *look, size_t begin, size_t end) {
    size_t checked = begin;
    for (size_t i = 0; i < look->move->piece_count; i++) {
        const piece *rows = &look->move->pieces[i];
        size_t row = rows->count > 1 && begin > rows->to ? (begin - rows->to) / rows->to_pitch : 0;
        for (; row < rows->count && rows->to + row * rows->to_pitch < end; row++) {
            const size_t first = rows->to + row * rows->to_pitch;
            const size_t last = rh_min(first + rows->size, end);
            if (last <= checked)
                continue;
            RH_TRY(check_gap(look->bytes, checked, rh_max(first, checked)));
            RH_TRY(check_row(look, rows, row, rh_max(first, checked), last));
            checked = last;
        }
    }
    return check_gap(look->bytes, checked, end);
}

static rh_status check_share(void *context, size_t begin, size_t end) {
    const inspection *look = context;
    const rh_status status = check_range(look, begin, end);
    zero_share(look->bytes, begin, end);
    return status;
}

rh_status transfer_check(const transfer *move) {
    inspection look = {move, (uint8_t *)move->destination};
    if (!kind_on_device(move->to_kind))
        return team_share(move->span, check_share, &look);
    look.bytes = (uint8_t *)rings.destinations[KIND_PINNED] + move->start;
    TRY_CALL(Memcpy, (look.bytes, move->destination, move->span, hipMemcpyDeviceToHost));
    const rh_status status = team_share(move->span, check_share, &look);
    RH_TRY(upload(move->destination, look.bytes, move->span));
    return status;
}
