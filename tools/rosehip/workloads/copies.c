// Workloads that time a series of copies or fills.
#include "base/clock.h"
#include "base/util.h"
#include "base/wait.h"
#include "common/tree.h"
#include "workloads/timing.h"
#include "workloads/transfer.h"

// A series moves this much, or is as long as a transfer allows.
#define SERIES_BYTES (64 * RH_MIB)
#define QUICK_SERIES_BYTES (4 * RH_MIB)
// A pitched copy moves a quarter of that, in at most so many rows.
#define MOST_ROWS 65536
// Long enough for a runtime's threads to fall asleep.
#define LONE_PAUSE (2 * RH_MILLISECOND)
#define BOX_DEPTH 16
#define FILL_ROW_BYTES 5000
#define ARRAY_ROW_BYTES 8000
#define SYMBOL_BYTES 8192 // As counter.hip has it.

typedef rh_status issue_fn(const transfer *move, const piece *part, hipStream_t stream);

// A transfer for each thread, all timed together.
typedef struct {
    const trial *run;
    issue_fn *issue;
    uint32_t count;
    transfer moves[MANY_THREADS];
    memory_kind kinds[MANY_THREADS][2];
    hipStream_t streams[MANY_THREADS];
} series;

static rh_status issue_queued(const transfer *move, const piece *part, hipStream_t stream) {
    return CALL(MemcpyAsync, (move->destination + part->to, move->source + part->from, part->size,
                              move->direction, stream));
}

static rh_status issue_and_wait(const transfer *move, const piece *part, hipStream_t stream) {
    RH_TRY(issue_queued(move, part, stream));
    return CALL(StreamSynchronize, (stream));
}

static rh_status issue_blocking(const transfer *move, const piece *part, hipStream_t stream) {
    (void)stream;
    return transfer_copy(move, part);
}

static rh_status issue_2d(const transfer *move, const piece *part, hipStream_t stream) {
    (void)stream;
    return CALL(Memcpy2D, (move->destination + part->to, part->to_pitch, move->source + part->from,
                           part->from_pitch, part->size, part->count, move->direction));
}

// The pieces are the slices of one box, which the first of them copies.
static rh_status issue_3d(const transfer *move, const piece *part, hipStream_t stream) {
    (void)stream;
    if (part != move->pieces)
        return RH_OK;
    const hipMemcpy3DParms box = {
        .srcPtr = {move->source + part->from, part->from_pitch, part->size,
                   (part[1].from - part->from) / part->from_pitch},
        .dstPtr = {move->destination + part->to, part->to_pitch, part->size,
                   (part[1].to - part->to) / part->to_pitch},
        .extent = {part->size, part->count, move->piece_count},
        .kind = move->direction,
    };
    return CALL(Memcpy3D, (&box));
}

// The first piece issues them all.
static rh_status issue_batch(const transfer *move, const piece *part, hipStream_t stream) {
    if (part != move->pieces)
        return RH_OK;
    void *to[TRANSFER_PIECES];
    void *from[TRANSFER_PIECES];
    size_t sizes[TRANSFER_PIECES];
    for (size_t i = 0; i < move->piece_count; i++) {
        to[i] = move->destination + part[i].to;
        from[i] = move->source + part[i].from;
        sizes[i] = part[i].size;
    }
    hipMemcpyAttributes in_order = {.srcAccessOrder = hipMemcpySrcAccessOrderStream};
    size_t first = 0;
    size_t failed = 0;
    return CALL(MemcpyBatchAsync,
                (to, from, sizes, move->piece_count, &in_order, &first, 1, &failed, stream));
}

static hipArray_t array;

static rh_status issue_through_array(const transfer *move, const piece *part, hipStream_t stream) {
    TRY_CALL(Memcpy2DToArrayAsync, (array, 0, 0, move->source + part->from, part->from_pitch,
                                    part->size, part->count, hipMemcpyHostToDevice, stream));
    return CALL(Memcpy2DFromArrayAsync, (move->destination + part->to, part->to_pitch, array, 0, 0,
                                         part->size, part->count, hipMemcpyDeviceToHost, stream));
}

static rh_status issue_fill(const transfer *move, const piece *part, hipStream_t stream) {
    char *first = move->destination + part->to;
    if (part->count == 1)
        return CALL(MemsetAsync, (first, move->fill, part->size, stream));
    return CALL(Memset2DAsync,
                (first, part->to_pitch, move->fill, part->size, part->count, stream));
}

static rh_status issue_per_thread(const transfer *move, const piece *part, hipStream_t stream) {
    return CALL(MemcpyAsync_spt, (move->destination + part->to, move->source + part->from,
                                  part->size, move->direction, stream));
}

static rh_status issue_driver_style(const transfer *move, const piece *part, hipStream_t stream) {
    return CALL(MemcpyHtoDAsync,
                (move->destination + part->to, move->source + part->from, part->size, stream));
}

static int own_device;

static rh_status issue_as_peer(const transfer *move, const piece *part, hipStream_t stream) {
    return CALL(MemcpyPeerAsync, (move->destination + part->to, own_device,
                                  move->source + part->from, own_device, part->size, stream));
}

static void *symbol;

static rh_status issue_through_symbol(const transfer *move, const piece *part, hipStream_t stream) {
    for (size_t done = 0; done < part->size; done += SYMBOL_BYTES) {
        const size_t size = rh_min(part->size - done, SYMBOL_BYTES);
        TRY_CALL(MemcpyToSymbolAsync,
                 (symbol, move->source + part->from + done, size, 0, hipMemcpyDefault, stream));
        TRY_CALL(MemcpyFromSymbolAsync,
                 (move->destination + part->to + done, symbol, size, 0, hipMemcpyDefault, stream));
    }
    return RH_OK;
}

static hipMemcpy3DOperand operand_at(char *first) {
    return (hipMemcpy3DOperand){.type = hipMemcpyOperandTypePointer, .op.ptr.ptr = first};
}

static rh_status issue_3d_batch(const transfer *move, const piece *part, hipStream_t stream) {
    static hipMemcpy3DBatchOp copies[TRANSFER_PIECES];
    const size_t index = (size_t)(part - move->pieces);
    copies[index] = (hipMemcpy3DBatchOp){.src = operand_at(move->source + part->from),
                                         .dst = operand_at(move->destination + part->to),
                                         .extent = {part->size, 1, 1},
                                         .srcAccessOrder = hipMemcpySrcAccessOrderStream};
    return index + 1 < move->piece_count
               ? RH_OK
               : CALL(Memcpy3DBatchAsync, (move->piece_count, copies, NULL, 0, stream));
}

// Each row is a slice.
static rh_status issue_fill_3d(const transfer *move, const piece *part, hipStream_t stream) {
    const hipPitchedPtr rows = {move->destination + part->to, part->to_pitch, part->size, 1};
    return CALL(Memset3DAsync, (rows, move->fill, (hipExtent){part->size, 1, part->count}, stream));
}

static rh_status issue_fill_words(const transfer *move, const piece *part, hipStream_t stream) {
    return CALL(MemsetD32Async, (move->destination + part->to, (int)(move->fill * 0x01010101U),
                                 part->size / sizeof(uint32_t), stream));
}

static rh_status prepare_thread(void *context, uint32_t thread) {
    series *all = context;
    return timing_stream(all->run, thread, &all->streams[thread]);
}

static rh_status issue_all(void *context, uint32_t thread) {
    const series *all = context;
    const transfer *move = &all->moves[thread];
    hipStream_t stream = all->streams[thread];
    for (size_t i = 0; i < move->piece_count; i++)
        RH_TRY(all->issue(move, &move->pieces[i], stream));
    // A blocking upload may return while its last bytes are on their way, in the null stream.
    const bool blocking =
        all->issue == issue_blocking || all->issue == issue_2d || all->issue == issue_3d;
    return CALL(StreamSynchronize, (blocking ? NULL : stream));
}

// There is one series at a time, and it is too large for a stack.
static series *series_start(const trial *run, issue_fn *issue, uint32_t count) {
    static series all;
    all.run = run;
    all.issue = issue;
    all.count = count;
    for (uint32_t i = 0; i < count; i++) {
        all.moves[i] = (transfer){0};
        all.kinds[i][0] = run->what->from;
        all.kinds[i][1] = run->what->to;
    }
    return &all;
}

// Gives the time and the bytes of one piece.
static rh_status series_time(series *all, sample *out) {
    RH_TRY(transfer_open(all->run, all->moves, all->count, (const memory_kind(*)[2])all->kinds));
    double seconds = 0;
    RH_TRY(team_run(all->count, prepare_thread, issue_all, all, &seconds));
    rh_status status = RH_OK;
    for (uint32_t i = 0; i < all->count; i++) { // All of them, since a check also clears.
        const rh_status checked = transfer_check(&all->moves[i]);
        status = checked != RH_OK ? checked : status;
    }
    const transfer *move = all->moves;
    out->seconds = seconds / (double)(move->piece_count * all->count);
    out->bytes = move->pieces->size * move->pieces->count;
    return status;
}

// For a row that is shown as a time, and not as a rate.
static rh_status as_time(rh_status status, sample *out) {
    out->bytes = 0;
    return status;
}

static size_t series_bytes(const trial *run) {
    return run->quick ? QUICK_SERIES_BYTES : SERIES_BYTES;
}

static size_t series_length(const trial *run) {
    return rh_clamp(series_bytes(run) / run->size, 1, TRANSFER_PIECES / 2);
}

static series *series_of_copies(const trial *run, issue_fn *issue, uint32_t count) {
    series *all = series_start(run, issue, count);
    for (uint32_t i = 0; i < count; i++)
        for (size_t left = rh_divide_up(series_length(run), count); left > 0; left--)
            transfer_add(&all->moves[i], run->size);
    return all;
}

rh_status copy_queued(const trial *run, sample *out) {
    return series_time(series_of_copies(run, issue_queued, run->threads), out);
}

rh_status copy_blocking(const trial *run, sample *out) {
    return series_time(series_of_copies(run, issue_blocking, run->threads), out);
}

rh_status copy_lone(const trial *run, sample *out) {
    series *all = series_start(run, issue_blocking, 1);
    transfer_add(all->moves, run->size);
    rh_nap(LONE_PAUSE);
    return series_time(all, out);
}

rh_status copy_and_wait(const trial *run, sample *out) {
    return as_time(series_time(series_of_copies(run, issue_and_wait, run->threads), out), out);
}

rh_status copy_both_ways(const trial *run, sample *out) {
    series *all = series_of_copies(run, issue_queued, 2);
    all->kinds[1][0] = run->what->to;
    all->kinds[1][1] = run->what->from;
    return series_time(all, out);
}

static rh_status time_scattered(const trial *run, issue_fn *issue, sample *out) {
    series *all = series_start(run, issue, run->threads);
    const size_t count = rh_clamp(series_bytes(run) / run->size, 1, TRANSFER_PIECES);
    uint64_t random = run->seed;
    for (uint32_t i = 0; i < all->count; i++) {
        while (all->moves[i].piece_count < count) {
            const piece part = {.size = 1 + random_next(&random) % run->size, .count = 1};
            const uint64_t skews = random_next(&random);
            transfer_add_rows(&all->moves[i], part, skews & 0xFF, skews >> 8 & 0xFF);
        }
    }
    return as_time(series_time(all, out), out);
}

rh_status copy_scattered(const trial *run, sample *out) {
    return time_scattered(run, issue_queued, out);
}

rh_status copy_batch(const trial *run, sample *out) {
    return time_scattered(run, issue_batch, out);
}

// The device's pitch is aligned as hipMallocPitch might leave it, and the host's is odd.
static piece rows_of(const trial *run, size_t width, size_t count) {
    const size_t device = rh_round_up(width + 1, width < 256 ? 32 : 512);
    const size_t host = (width + 12) | 1;
    return (piece){.size = width,
                   .count = count,
                   .from_pitch = run->what->from == KIND_PAGEABLE ? host : device,
                   .to_pitch = run->what->to == KIND_PAGEABLE ? host : device};
}

static size_t row_count(const trial *run) {
    return rh_clamp(series_bytes(run) / 4 / run->size, 2 * BOX_DEPTH, MOST_ROWS);
}

rh_status copy_2d(const trial *run, sample *out) {
    series *all = series_start(run, issue_2d, 1);
    transfer_add_rows(all->moves, rows_of(run, run->size, row_count(run)), 0, 0);
    return series_time(all, out);
}

rh_status copy_3d(const trial *run, sample *out) {
    series *all = series_start(run, issue_3d, 1);
    transfer *move = all->moves;
    const size_t height = row_count(run) / BOX_DEPTH;
    const size_t outer_height = height + 3; // So that the box is not one 2D copy.
    transfer_add_rows(move, rows_of(run, run->size, outer_height * BOX_DEPTH), 0, 0);
    piece slice = move->pieces[0];
    slice.count = height;
    for (move->piece_count = 0; move->piece_count < BOX_DEPTH;) {
        move->pieces[move->piece_count++] = slice;
        slice.from += outer_height * slice.from_pitch;
        slice.to += outer_height * slice.to_pitch;
    }
    return series_time(all, out);
}

rh_status copy_through_array(const trial *run, sample *out) {
    const hipChannelFormatDesc bytes = {.x = 8, .f = hipChannelFormatKindUnsigned};
    const size_t width = rh_min(ARRAY_ROW_BYTES, run->size);
    TRY_CALL(MallocArray, (&array, &bytes, width, run->size / width, 0));
    series *all = series_start(run, issue_through_array, 1);
    transfer_add_rows(all->moves, rows_of(run, width, run->size / width), 0, 0);
    const rh_status status = series_time(all, out);
    out->bytes *= 2;
    TRY_CALL(FreeArray, (array));
    return status;
}

static rh_status time_fills(series *all, sample *out) {
    all->kinds[0][1] = KIND_DEVICE;
    all->moves->fill = (uint8_t)(all->run->seed % UINT8_MAX + 1);
    return series_time(all, out);
}

rh_status fill_1d(const trial *run, sample *out) {
    return time_fills(series_of_copies(run, issue_fill, 1), out);
}

static rh_status time_row_fills(const trial *run, issue_fn *issue, sample *out) {
    series *all = series_start(run, issue, 1);
    const size_t width = rh_min(FILL_ROW_BYTES, run->size);
    while (all->moves->piece_count < series_length(run))
        transfer_add_rows(all->moves, rows_of(run, width, run->size / width), 0, 0);
    return time_fills(all, out);
}

rh_status fill_2d(const trial *run, sample *out) {
    return time_row_fills(run, issue_fill, out);
}

rh_status fill_3d(const trial *run, sample *out) {
    return as_time(time_row_fills(run, issue_fill_3d, out), out);
}

rh_status fill_words(const trial *run, sample *out) {
    trial aligned = *run;
    aligned.size = rh_round_up(run->size, RH_CACHE_LINE);
    return as_time(time_fills(series_of_copies(&aligned, issue_fill_words, 1), out), out);
}

rh_status copy_per_thread(const trial *run, sample *out) {
    return time_scattered(run, issue_per_thread, out);
}

rh_status copy_driver_style(const trial *run, sample *out) {
    return time_scattered(run, issue_driver_style, out);
}

rh_status copy_as_peer(const trial *run, sample *out) {
    own_device = run->device;
    return time_scattered(run, issue_as_peer, out);
}

rh_status copy_through_symbol(const trial *run, sample *out) {
    if (!runtime.is_rosehip)
        return rh_fail(RH_NOT_SUPPORTED, "the variable is built only for rosehip");
    void *exported = NULL;
    RH_TRY(tree_load_plug_in("counter", "rosehip_symbol", &exported));
    symbol = *(void **)exported;
    return time_scattered(run, issue_through_symbol, out);
}

rh_status copy_3d_batch(const trial *run, sample *out) {
    return time_scattered(run, issue_3d_batch, out);
}
