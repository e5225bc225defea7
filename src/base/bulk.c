#include "base/bulk.h"

#include "base/util.h"

#include <cpuid.h>
#include <immintrin.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

// One thread copies this much from memory in about 4 us, which repays the 2 us of sharing it out.
#define SMALLEST_SHARED_BYTES (32 * RH_KIB)
#define SMALLEST_PIECE_BYTES (8 * RH_KIB)
// Small enough that a slow thread holds the others up by little.
#define LARGEST_PIECE_BYTES (64 * RH_KIB)
// One thread takes more than a time slice over this.
#define LEAST_LONG_JOB_BYTES (32 * RH_MIB)
// With fewer threads than this, the shared cache outruns them all until a copy no longer fits in
// it.
#define MANY_THREADS 8
#define LEAST_STREAMED_BYTES (512 * RH_KIB)
// A device moves lines that sit in a core's own cache at half the link's rate. Demoting them cures
// that, but costs each thread a third of its speed, so it pays only with enough of them.
#define THREADS_TO_DEMOTE_DST 12
#define THREADS_TO_DEMOTE_SRC 7
// Streaming a row takes whole lines, and plain stores at both ends.
#define NARROWEST_STREAMED_ROW 512
// A row costs at least a cache line's time, however narrow it is.
#define LEAST_ROW_COST RH_CACHE_LINE
// The prefetchers follow one stream in a page, so reading four pages at once is a quarter faster.
#define STREAMED_PAGES 4
#define PREFETCH_DISTANCE 256
#define PREFETCHED_BYTES (4 * RH_KIB)

static struct {
    size_t cache_bytes;
    bool can_demote;
} processor;

// Once, since asking the processor traps in a virtual machine.
static void ask_processor(void) {
    unsigned unused;
    unsigned features = 0;
    __get_cpuid_count(7, 0, &unused, &unused, &features, &unused);
    processor.can_demote = (features & bit_CLDEMOTE) != 0;
    processor.cache_bytes = rh_clamp((size_t)sysconf(_SC_LEVEL3_CACHE_SIZE), RH_MIB, 64 * RH_MIB);
}

__attribute__((target("cldemote"))) static void demote(const char *base, size_t size) {
    for (size_t at = 0; at < size; at += RH_CACHE_LINE)
        _cldemote(base + at);
}

__attribute__((target("avx"))) static inline void stream_line(char *dst, const char *src) {
    const __m256i low = _mm256_loadu_si256((const void *)src);
    const __m256i high = _mm256_loadu_si256((const void *)(src + sizeof low));
    _mm256_stream_si256((void *)dst, low);
    _mm256_stream_si256((void *)(dst + sizeof low), high);
}

__attribute__((target("avx"))) static void stream(char *dst, const char *src, size_t size) {
    const size_t group = STREAMED_PAGES * RH_PAGE_BYTES;
    size_t done = -(uintptr_t)dst % RH_CACHE_LINE;
    memcpy(dst, src, done);
    for (; size - done >= group; done += group) {
        for (size_t line = done; line < done + RH_PAGE_BYTES; line += RH_CACHE_LINE) {
            for (size_t at = line; at < line + group; at += RH_PAGE_BYTES) {
                __builtin_prefetch(src + at + PREFETCH_DISTANCE);
                stream_line(dst + at, src + at);
            }
        }
    }
    for (; size - done >= RH_CACHE_LINE; done += RH_CACHE_LINE)
        stream_line(dst + done, src + done);
    memcpy(dst + done, src + done, size - done);
}

// Inlined with a constant width, this moves a narrow row without a call.
static inline __attribute__((always_inline)) void copy_rows(rh_side dst, rh_side src, size_t width,
                                                            size_t height) {
    for (size_t y = 0; y < height; y++)
        memmove(dst.base + y * dst.pitch, src.base + y * src.pitch, width);
}

static void copy_slice(const rh_bulk *bulk, rh_side dst, rh_side src, size_t width, size_t height) {
    if (bulk->streamed && width >= NARROWEST_STREAMED_ROW && __builtin_cpu_supports("avx")) {
        for (size_t y = 0; y < height; y++)
            stream(dst.base + y * dst.pitch, src.base + y * src.pitch, width);
        _mm_sfence();
    } else if (width == 1) {
        copy_rows(dst, src, 1, height);
    } else if (width == 4) {
        copy_rows(dst, src, 4, height);
    } else if (width == 8) {
        copy_rows(dst, src, 8, height);
    } else {
        copy_rows(dst, src, width, height);
    }
}

static void fill_row(char *row, size_t size, rh_pattern pattern) {
    if (pattern.bytes == 1) {
        memset(row, (int)pattern.value, size);
        return;
    }
    const uint32_t word = pattern.bytes == 2 ? (pattern.value & 0xFFFF) * 0x10001 : pattern.value;
    size_t done = 0;
    for (; size - done >= sizeof word; done += sizeof word)
        memcpy(row + done, &word, sizeof word);
    memcpy(row + done, &word, size - done);
}

static void run_part(const rh_bulk *bulk, const rh_box *part) {
    for (size_t z = 0; z < part->depth; z++) {
        rh_side dst = part->dst;
        rh_side src = part->src;
        dst.base += z * dst.slice;
        if (bulk->pattern.bytes == 0) {
            src.base += z * src.slice;
            copy_slice(bulk, dst, src, part->width, part->height);
            continue;
        }
        for (size_t y = 0; y < part->height; y++)
            fill_row(dst.base + y * dst.pitch, part->width, bulk->pattern);
    }
}

static void run_piece(void *context, uint32_t piece) {
    const rh_bulk *bulk = context;
    size_t offset = piece * bulk->piece_bytes;
    const size_t end = rh_min(offset + bulk->piece_bytes, rh_box_bytes(&bulk->box));
    while (offset < end) {
        const rh_box part = rh_box_part(&bulk->box, offset, end - offset);
        run_part(bulk, &part);
        if (bulk->demotes_dst || bulk->demotes_src)
            demote(bulk->demotes_dst ? part.dst.base : part.src.base, rh_box_bytes(&part));
        offset += rh_box_bytes(&part);
    }
}

void rh_bulk_prefetch(const char *base, size_t size) {
    for (size_t at = 0; at < rh_min(size, PREFETCHED_BYTES); at += RH_CACHE_LINE)
        __builtin_prefetch(base + at, 0, 2);
}

static size_t weight_of(const rh_box *box) {
    return rh_max(LEAST_ROW_COST / box->width, 1);
}

static uint32_t threads_for(const rh_box *box) {
    const size_t cost = rh_box_bytes(box) * weight_of(box);
    if (cost < SMALLEST_SHARED_BYTES)
        return 1;
    return cost < LEAST_LONG_JOB_BYTES ? rh_workers_at_hand() : rh_workers_width();
}

static void start(rh_bulk *bulk, uint32_t threads) {
    if (threads == 1) {
        run_part(bulk, &bulk->box);
        return;
    }
    const size_t bytes = rh_box_bytes(&bulk->box);
    const size_t weight = weight_of(&bulk->box);
    const size_t share = rh_divide_up(bytes * weight, threads);
    const size_t cost = rh_clamp(share, SMALLEST_PIECE_BYTES, LARGEST_PIECE_BYTES);
    // Whole lines, which also keeps a fill's pattern in step.
    bulk->piece_bytes = rh_round_up(cost / weight, RH_CACHE_LINE);
    const uint32_t pieces = (uint32_t)rh_divide_up(bytes, bulk->piece_bytes);
    if (bytes * weight >= LEAST_LONG_JOB_BYTES)
        rh_parallel_for(run_piece, bulk, pieces);
    else
        bulk->job = rh_job_start(run_piece, bulk, pieces);
}

void rh_bulk_start(rh_bulk *bulk, const rh_box *box, rh_bulk_use use, size_t total_bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_processor);
    const uint32_t threads = threads_for(box);
    const uint32_t demoting = processor.can_demote ? threads : 0;
    *bulk =
        (rh_bulk){.box = *box,
                  .demotes_dst = use == RH_BULK_TO_DEVICE && demoting >= THREADS_TO_DEMOTE_DST,
                  .demotes_src = use == RH_BULK_FROM_DEVICE && demoting >= THREADS_TO_DEMOTE_SRC};
    if (use == RH_BULK_TO_DEVICE) // The other way to keep lines out of a core's cache.
        bulk->streamed = !bulk->demotes_dst && total_bytes >= SMALLEST_SHARED_BYTES;
    else
        bulk->streamed = total_bytes >= (threads >= MANY_THREADS ? LEAST_STREAMED_BYTES
                                                                 : processor.cache_bytes / 2);
    start(bulk, threads);
}

void rh_bulk_finish(rh_bulk *bulk) {
    rh_job_finish(&bulk->job);
}

void rh_bulk_copy(const rh_box *box) {
    if (rh_box_is_linear(box) &&
        (box->width < SMALLEST_SHARED_BYTES ||
         rh_overlap(box->dst.base, box->width, box->src.base, box->width))) {
        memmove(box->dst.base, box->src.base, box->width);
        return;
    }
    rh_bulk bulk;
    rh_bulk_start(&bulk, box, RH_BULK_WITHIN_HOST, rh_box_bytes(box));
    rh_bulk_finish(&bulk);
}

void rh_bulk_fill(const rh_box *box, rh_pattern pattern) {
    rh_bulk bulk = {.box = *box, .pattern = pattern};
    start(&bulk, threads_for(box));
    rh_bulk_finish(&bulk);
}
