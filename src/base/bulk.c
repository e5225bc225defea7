#include "base/bulk.h"

#include "base/util.h"

#include <immintrin.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

// One thread copies this much from memory in about 4 us, which repays the 2 us of sharing it out.
#define SMALLEST_SHARED_BYTES (32 * RH_KIB)
#define SMALLEST_PIECE_BYTES (8 * RH_KIB)
// Small enough that a slow thread holds the others up by little.
#define LARGEST_PIECE_BYTES (256 * RH_KIB)
// With fewer threads than this, the shared cache outruns them all until a copy no longer fits in
// it.
#define MANY_THREADS 8
// A row costs at least a cache line's time, however narrow it is.
#define LEAST_ROW_COST RH_CACHE_LINE
// The prefetchers follow one stream in a page, so reading four pages at once is a quarter faster.
#define STREAMED_PAGES 4
#define PREFETCH_DISTANCE 256

rh_stores rh_stores_for(size_t bytes) {
    static atomic_size_t threshold; // Asking for the cache's size traps in a virtual machine.
    if (atomic_load_explicit(&threshold, memory_order_relaxed) == 0) {
        const size_t cache = rh_clamp((size_t)sysconf(_SC_LEVEL3_CACHE_SIZE), RH_MIB, 64 * RH_MIB);
        threshold = rh_workers_width() >= MANY_THREADS ? rh_min(cache / 2, 2 * RH_MIB) : cache / 2;
    }
    return bytes >= threshold ? RH_STORES_STREAMED : RH_STORES_CACHED;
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
    _mm_sfence();
}

// Inlined with a constant width, this moves a narrow row without a call.
static inline __attribute__((always_inline)) void copy_rows(rh_side dst, rh_side src, size_t width,
                                                            size_t height) {
    for (size_t y = 0; y < height; y++)
        memcpy(dst.base + y * dst.pitch, src.base + y * src.pitch, width);
}

static void copy_slice(const rh_bulk *bulk, rh_side dst, rh_side src, size_t width, size_t height) {
    if (bulk->stores == RH_STORES_STREAMED && width >= RH_PAGE_BYTES &&
        __builtin_cpu_supports("avx")) {
        for (size_t y = 0; y < height; y++)
            stream(dst.base + y * dst.pitch, src.base + y * src.pitch, width);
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
        offset += rh_box_bytes(&part);
    }
}

static void start(rh_bulk *bulk) {
    const size_t bytes = rh_box_bytes(&bulk->box);
    const size_t weight = rh_max(LEAST_ROW_COST / bulk->box.width, 1);
    if (bytes * weight < SMALLEST_SHARED_BYTES || rh_workers_width() == 1) {
        run_part(bulk, &bulk->box);
        return;
    }
    const size_t share = rh_divide_up(bytes * weight, rh_workers_width());
    const size_t cost = rh_clamp(share, SMALLEST_PIECE_BYTES, LARGEST_PIECE_BYTES);
    // Whole lines, which also keeps a fill's pattern in step.
    bulk->piece_bytes = rh_round_up(cost / weight, RH_CACHE_LINE);
    bulk->job = rh_job_start(run_piece, bulk, (uint32_t)rh_divide_up(bytes, bulk->piece_bytes));
}

void rh_bulk_start(rh_bulk *bulk, const rh_box *box, rh_stores stores) {
    *bulk = (rh_bulk){.box = *box, .stores = stores};
    start(bulk);
}

void rh_bulk_finish(rh_bulk *bulk) {
    rh_job_finish(&bulk->job);
}

void rh_bulk_copy(const rh_box *box) {
    if (rh_box_is_linear(box) &&
        (box->width < SMALLEST_SHARED_BYTES || rh_workers_width() == 1 ||
         rh_overlap(box->dst.base, box->width, box->src.base, box->width))) {
        memmove(box->dst.base, box->src.base, box->width);
        return;
    }
    rh_bulk bulk;
    rh_bulk_start(&bulk, box, rh_stores_for(rh_box_bytes(box)));
    rh_bulk_finish(&bulk);
}

void rh_bulk_fill(const rh_box *box, rh_pattern pattern) {
    rh_bulk bulk = {.box = *box, .pattern = pattern};
    start(&bulk);
    rh_bulk_finish(&bulk);
}
