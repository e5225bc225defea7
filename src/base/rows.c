#include "base/rows.h"

#include "base/poison.h"
#include "base/util.h"

#include <immintrin.h>
#include <stdalign.h>
#include <string.h>

#define VECTORS __attribute__((target("avx,cldemote")))
// Inlined, so that each choice of rh_lines and each constant width gets a loop of its own.
#define INLINE static inline __attribute__((always_inline))

// The processor's prefetchers stop at the end of each page, so the copy fetches ahead itself.
#define ROW_PREFETCH_BYTES (4 * RH_KIB)
#define PAGE_PREFETCH_BYTES RH_KIB
// They follow one stream in a page, so reading four pages at once is a quarter faster.
#define GROUP_BYTES (4 * RH_PAGE_BYTES)
// Demoting a line waits for it. This far behind the copy, the two overlap.
#define DEMOTION_LAG (2 * RH_KIB)
// Streaming takes whole lines, and the part lines at a row's ends cost a read each.
#define NARROWEST_STREAMED_ROW 512
// Narrow rows are gathered in the first-level cache, and streamed from there.
#define GATHERED_BYTES (4 * RH_KIB)
// Past this, the C library's string instructions have repaid their slow start on cold memory.
#define WIDEST_CACHED_ROW (8 * RH_KIB)

INLINE bool streams(rh_lines lines) {
    return lines == RH_LINES_STREAMED || lines == RH_LINES_SRC_DEMOTED;
}

INLINE void prefetch(const char *address) {
    __builtin_prefetch(address, 0, 2);
}

// Any address is fine here, as for a prefetch.
VECTORS INLINE void demote(const char *dst, const char *src, size_t lag, rh_lines lines) {
    if (lines == RH_LINES_DST_DEMOTED || lines == RH_LINES_SRC_DEMOTED)
        _cldemote((lines == RH_LINES_DST_DEMOTED ? dst : src) - lag);
}

VECTORS INLINE void copy_line(char *dst, const char *src, bool streamed) {
    const __m256i low = _mm256_loadu_si256((const void *)src);
    const __m256i high = _mm256_loadu_si256((const void *)(src + sizeof low));
    if (streamed) {
        _mm256_stream_si256((void *)dst, low);
        _mm256_stream_si256((void *)(dst + sizeof low), high);
    } else {
        _mm256_storeu_si256((void *)dst, low);
        _mm256_storeu_si256((void *)(dst + sizeof low), high);
    }
}

// Returns how many bytes it copied.
VECTORS INLINE size_t copy_groups(char *dst, const char *src, size_t size, rh_lines lines) {
    size_t done = 0;
    for (; size - done >= GROUP_BYTES; done += GROUP_BYTES) {
        const bool more_groups = size - done >= 2 * GROUP_BYTES;
        for (size_t line = 0; line < RH_PAGE_BYTES; line += RH_CACHE_LINE) {
            // Past the end of its page, a stream goes on in the next group.
            const size_t skip = GROUP_BYTES - RH_PAGE_BYTES;
            const bool wraps = line + PAGE_PREFETCH_BYTES >= RH_PAGE_BYTES;
            const size_t ahead = PAGE_PREFETCH_BYTES + (wraps && more_groups ? skip : 0);
            const size_t lag = DEMOTION_LAG + (line < DEMOTION_LAG ? skip : 0);
            for (size_t at = done + line; at < done + GROUP_BYTES; at += RH_PAGE_BYTES) {
                prefetch(src + at + ahead);
                copy_line(dst + at, src + at, streams(lines));
                demote(dst + at, src + at, lag, lines);
            }
        }
    }
    for (size_t at = done - rh_min(done, GROUP_BYTES); at < done; at += RH_CACHE_LINE)
        if (at % RH_PAGE_BYTES >= RH_PAGE_BYTES - DEMOTION_LAG)
            demote(dst + at, src + at, 0, lines);
    return done;
}

typedef struct {
    size_t dst, src;
} distances;

INLINE void prefetch_ahead(const char *address, size_t distance) {
    if (distance != 0)
        prefetch(address + distance);
}

// The row has a line's bytes or more. It fetches as many bytes that lie `ahead` of it.
VECTORS INLINE void copy_row(char *dst, const char *src, size_t width, distances ahead,
                             rh_lines lines) {
    const bool streamed = streams(lines) && width >= NARROWEST_STREAMED_ROW;
    size_t done = -(uintptr_t)dst % RH_CACHE_LINE;
    prefetch_ahead(src, ahead.src);
    if (done > 0) {
        prefetch_ahead(dst, ahead.dst);
        if (streamed)
            memcpy(dst, src, done);
        else
            copy_line(dst, src, false);
    }
    done += copy_groups(dst + done, src + done, width - done, lines);
    for (; width - done >= RH_CACHE_LINE; done += RH_CACHE_LINE) {
        prefetch_ahead(src + done, ahead.src);
        if (!streamed && lines != RH_LINES_DST_DEMOTED)
            prefetch_ahead(dst + done, ahead.dst);
        copy_line(dst + done, src + done, streamed);
        demote(dst + done, src + done, DEMOTION_LAG, lines);
    }
    prefetch_ahead(src + width - 1, ahead.src);
    if (done == width)
        return;
    prefetch_ahead(dst + done, ahead.dst);
    if (streamed)
        memcpy(dst + done, src + done, width - done);
    else
        copy_line(dst + width - RH_CACHE_LINE, src + width - RH_CACHE_LINE, false);
    demote(dst + done, src + done, DEMOTION_LAG, lines);
}

// Both halves may overlap, so two moves of a constant size copy any width up to twice that.
INLINE void copy_in_halves(rh_side dst, rh_side src, size_t width, size_t height, size_t half) {
    for (size_t y = 0; y < height; y++, dst.base += dst.pitch, src.base += src.pitch) {
        memcpy(dst.base, src.base, half);
        memcpy(dst.base + width - half, src.base + width - half, half);
    }
}

VECTORS static void copy_narrow_rows(rh_side dst, rh_side src, size_t width, size_t height) {
    if (width >= 32)
        copy_in_halves(dst, src, width, height, 32);
    else if (width >= 16)
        copy_in_halves(dst, src, width, height, 16);
    else if (width >= 8)
        copy_in_halves(dst, src, width, height, 8);
    else if (width >= 4)
        copy_in_halves(dst, src, width, height, 4);
    else if (width >= 2)
        copy_in_halves(dst, src, width, height, 2);
    else
        copy_in_halves(dst, src, 1, height, 1);
}

// `more` rows follow these in the source, and may be fetched.
VECTORS INLINE void copy_rows(rh_side dst, rh_side src, size_t width, size_t height, size_t more,
                              rh_lines lines) {
    const size_t rows_ahead = width < ROW_PREFETCH_BYTES ? ROW_PREFETCH_BYTES / width : 1;
    size_t undemoted = width * height;
    if (width < RH_CACHE_LINE) {
        copy_narrow_rows(dst, src, width, height);
    } else {
        for (size_t y = 0; y < height; y++) {
            const size_t rows = y + rows_ahead < height + more ? rows_ahead : 0;
            const distances ahead = {more > 0 ? 0 : rows * dst.pitch, rows * src.pitch};
            copy_row(dst.base + y * dst.pitch, src.base + y * src.pitch, width, ahead, lines);
        }
        undemoted = rh_min(undemoted, DEMOTION_LAG);
    }
    for (size_t lag = 1; lag <= undemoted; lag += RH_CACHE_LINE)
        demote(dst.base + width * height, src.base + width * height, lag, lines);
}

VECTORS static void copy_rows_as(rh_side dst, rh_side src, size_t width, size_t height, size_t more,
                                 rh_lines lines) {
    switch (lines) {
    case RH_LINES_CACHED:
        copy_rows(dst, src, width, height, more, RH_LINES_CACHED);
        break;
    case RH_LINES_STREAMED:
        copy_rows(dst, src, width, height, more, RH_LINES_STREAMED);
        break;
    case RH_LINES_DST_DEMOTED:
        copy_rows(dst, src, width, height, more, RH_LINES_DST_DEMOTED);
        break;
    case RH_LINES_SRC_DEMOTED:
        copy_rows(dst, src, width, height, more, RH_LINES_SRC_DEMOTED);
        break;
    }
}

// The destination is packed.
static void gather_and_stream(rh_side dst, rh_side src, size_t width, size_t height) {
    alignas(RH_CACHE_LINE) char gathered[GATHERED_BYTES + RH_CACHE_LINE];
    const size_t most_rows = GATHERED_BYTES / width;
    size_t held = 0; // Bytes that did not fill a line.
    for (size_t y = 0; y < height;) {
        const size_t rows = rh_min(most_rows, height - y);
        y += rows;
        copy_rows_as((rh_side){gathered + held, width, 0}, src, width, rows, height - y,
                     RH_LINES_CACHED);
        src.base += rows * src.pitch;
        const size_t bytes = held + rows * width;
        held = y < height ? (uintptr_t)(dst.base + bytes) % RH_CACHE_LINE : 0;
        copy_rows_as(dst, (rh_side){gathered, 0, 0}, bytes - held, 1, 0, RH_LINES_STREAMED);
        memcpy(gathered, gathered + bytes - held, held);
        dst.base += bytes - held;
    }
}

void rh_rows_copy(rh_side dst, rh_side src, size_t width, size_t height, rh_lines lines) {
    // A sanitized program's overruns show only in code that is sanitized too, or in its memcpy.
    const bool must_show = rh_poison_works() && !__has_feature(address_sanitizer);
    if (must_show || !__builtin_cpu_supports("avx") ||
        (lines == RH_LINES_CACHED && width > WIDEST_CACHED_ROW)) {
        for (size_t y = 0; y < height; y++)
            memcpy(dst.base + y * dst.pitch, src.base + y * src.pitch, width);
        return;
    }
    if (lines == RH_LINES_STREAMED && height > 1 && dst.pitch == width &&
        width <= GATHERED_BYTES / 2)
        gather_and_stream(dst, src, width, height);
    else
        copy_rows_as(dst, src, width, height, 0, lines);
    if (streams(lines))
        _mm_sfence();
}
