// Workloads on host memory that the runtime meets for the first time.
#include "base/util.h"
#include "workloads/block.h"
#include "workloads/timing.h"
#include "workloads/transfer.h"

typedef rh_status use_fn(const transfer *move, const piece *part);

static rh_status register_and_copy(const transfer *move, const piece *part) {
    char *host =
        kind_on_device(move->to_kind) ? move->source + part->from : move->destination + part->to;
    TRY_CALL(HostRegister, (host, part->size, 0));
    RH_TRY(transfer_copy(move, part));
    return CALL(HostUnregister, (host));
}

static rh_status time_once(const transfer *move, use_fn *use, sample *out) {
    const double start = seconds_now();
    RH_TRY(use(move, move->pieces));
    TRY_CALL(StreamSynchronize, (NULL));
    out->seconds = seconds_now() - start;
    return transfer_check(move);
}

static rh_status time_download(const trial *run, use_fn *use, sample *out) {
    transfer move = {0};
    transfer_add(&move, run->size);
    RH_TRY(transfer_open_one(run, &move, KIND_DEVICE, KIND_NONE));
    void *untouched = NULL;
    RH_TRY(memory_acquire(KIND_PAGEABLE, move.span, &untouched));
    move.destination = untouched;
    const rh_status status = time_once(&move, use, out);
    RH_TRY(memory_release(KIND_PAGEABLE, untouched, move.span));
    return status;
}

rh_status download_untouched(const trial *run, sample *out) {
    out->bytes = run->size;
    return time_download(run, transfer_copy, out);
}

rh_status register_and_download(const trial *run, sample *out) {
    return time_download(run, register_and_copy, out);
}

rh_status register_and_upload(const trial *run, sample *out) {
    transfer move = {0};
    transfer_add(&move, run->size);
    RH_TRY(transfer_open_one(run, &move, KIND_PAGEABLE, KIND_DEVICE));
    return time_once(&move, register_and_copy, out);
}

typedef struct {
    void *base;
    size_t size;
} range;

static rh_status register_and_unregister(void *context, size_t count) {
    const range *host = context;
    for (; count > 0; count--) {
        TRY_CALL(HostRegister, (host->base, host->size, 0));
        TRY_CALL(HostUnregister, (host->base));
    }
    return RH_OK;
}

// A registration that is only timed proves nothing, so one more is made and used.
static rh_status check_registration(const range *host, uint64_t seed) {
    const size_t size = rh_min(host->size, RH_PAGE_BYTES);
    void *device = NULL;
    TRY_CALL(Malloc, (&device, size));
    TRY_CALL(HostRegister, (host->base, host->size, 0));
    pattern_fill(host->base, size, seed);
    TRY_CALL(Memcpy, (device, host->base, size, hipMemcpyHostToDevice));
    TRY_CALL(HostUnregister, (host->base));
    RH_TRY(block_check(device, size, seed));
    return CALL(Free, (device));
}

rh_status register_unused(const trial *run, sample *out) {
    range host = {.size = run->size};
    RH_TRY(memory_acquire(KIND_PAGEABLE, host.size, &host.base));
    // A runtime that pins at once gives the range its pages here. Another row times that.
    RH_TRY(register_and_unregister(&host, 1));
    RH_TRY(timing_sample(run, register_and_unregister, &host, out));
    RH_TRY(check_registration(&host, run->seed));
    return memory_release(KIND_PAGEABLE, host.base, host.size);
}

static rh_status time_round_trip(char *host, void *device, size_t size, sample *out) {
    pattern_fill(host, size, 0);
    TRY_CALL(DeviceSynchronize, ());
    const double start = seconds_now();
    TRY_CALL(Memcpy, (device, host, size, hipMemcpyHostToDevice));
    TRY_CALL(Memcpy, (host + size, device, size, hipMemcpyDeviceToHost));
    out->seconds = seconds_now() - start;
    const size_t wrong = pattern_mismatch(host + size, size, 0);
    return wrong == size ? RH_OK : rh_fail(RH_WRONG_BYTES, "byte %zu came back wrong", wrong);
}

// Without the rings, whose set-up would start a runtime's threads. The process ends afterwards.
rh_status copy_first(const trial *run, sample *out) {
    void *host = NULL;
    void *device = NULL;
    RH_TRY(memory_acquire(KIND_PAGEABLE, 2 * run->size, &host));
    RH_TRY(memory_acquire(KIND_DEVICE, run->size, &device));
    return time_round_trip(host, device, run->size, out);
}

rh_status allocate_pinned_first(const trial *run, sample *out) {
    // The block is kept until the process ends, so that the next sample finds no cache either.
    void *block = NULL;
    RH_TRY(memory_check_room(run->size));
    TRY_CALL(DeviceSynchronize, ());
    const double start = seconds_now();
    TRY_CALL(HostMalloc, (&block, run->size, 0));
    out->seconds = seconds_now() - start;
    RH_TRY(block_mark(block, run->size, run->seed));
    return block_check(block, run->size, run->seed);
}
