#include "check/report.h"

#include "base/util.h"

#include <execinfo.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SEEN_SLOTS (2 * RH_CHECK_FINDINGS)

typedef struct {
    uint64_t key; // 0 for an empty slot.
    rh_check_rank rank;
} seen_finding;

static seen_finding seen[SEEN_SLOTS];
static size_t seen_count;

void rh_stack_capture(rh_stack *out) {
    out->count = backtrace(out->frames, RH_STACK_FRAMES);
}

static uint64_t key_of(const rh_finding *finding) {
    uint64_t key = finding->mistake;
    for (size_t i = 0; i <= finding->extra_keys; i++) {
        const rh_place *place = &finding->places[i];
        key = rh_check_mix(key, (uintptr_t)place->site);
        for (int frame = 0; place->stack != NULL && frame < place->stack->count; frame++)
            key = rh_check_mix(key, (uintptr_t)place->stack->frames[frame]);
    }
    return key | 1;
}

// Once the table is half full, so is the log, and nothing more is remembered.
static bool is_news(const rh_finding *finding) {
    const uint64_t key = key_of(finding);
    size_t slot = key / 2 % SEEN_SLOTS;
    while (seen[slot].key != 0 && seen[slot].key != key)
        slot = (slot + 1) % SEEN_SLOTS;
    if (seen[slot].key == key && !rh_check_rank_before(finding->rank, seen[slot].rank))
        return false;
    if (seen[slot].key == key || seen_count++ < RH_CHECK_FINDINGS)
        seen[slot] = (seen_finding){key, finding->rank};
    return true;
}

typedef struct {
    uintptr_t address;
    const char *binary; // Empty for the program itself.
    uintptr_t bias;
} location;

static int match_binary(struct dl_phdr_info *binary, size_t size, void *context) {
    (void)size;
    location *wanted = context;
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &binary->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            wanted->address - binary->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            wanted->binary = binary->dlpi_name;
            wanted->bias = binary->dlpi_addr;
            return 1;
        }
    }
    return 0;
}

static location locate(const void *return_address) {
    location found = {.address = (uintptr_t)return_address - 1};
    dl_iterate_phdr(match_binary, &found);
    return found;
}

// The C library's frames start threads, and tell the program's author nothing either.
static bool is_runtime(const location *where) {
    return strstr(where->binary, "/libc.so") != NULL ||
           strstr(where->binary, "/librosehip.so") != NULL ||
           strstr(where->binary, "/libamdhip64.so") != NULL;
}

static void add_frame(rh_check_place *place, const void *return_address) {
    const location where = locate(return_address);
    if (where.binary == NULL || is_runtime(&where) || place->frame_count == RH_CHECK_FRAMES)
        return;
    rh_check_frame *frame = &place->frames[place->frame_count++];
    frame->address = where.address - where.bias;
    if (where.binary[0] != '\0' ||
        readlink("/proc/self/exe", frame->binary, sizeof frame->binary - 1) < 0)
        snprintf(frame->binary, sizeof frame->binary, "%s", where.binary);
}

static void write_place(const rh_place *place, rh_check_place *out) {
    rh_stack stack = {.count = 0};
    int first = 0;
    if (place->stack != NULL) {
        stack = *place->stack;
    } else if (place->here) {
        rh_stack_capture(&stack);
        while (first < stack.count && stack.frames[first] != place->site)
            first++;
    }
    snprintf(out->role, sizeof out->role, "%s", place->role);
    if (first == stack.count)
        add_frame(out, place->site);
    for (int i = first; i < stack.count; i++)
        add_frame(out, stack.frames[i]);
}

void rh_report(const rh_finding *finding, const char *format, ...) {
    if (!is_news(finding))
        return;
    const uint64_t index = rh_checker_log->finding_count++;
    if (index >= RH_CHECK_FINDINGS)
        return;
    rh_check_finding *out = &rh_checker_log->findings[index];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text, sizeof out->text, format, arguments);
    va_end(arguments);
    out->rank = finding->rank;
    rh_check_place *next = out->places;
    for (size_t i = 0; i < RH_CHECK_PLACES; i++) {
        const rh_place *place = &finding->places[i];
        if (place->site == NULL && (place->stack == NULL || place->stack->count == 0))
            continue;
        write_place(place, next++);
        out->key_places += i <= finding->extra_keys;
    }
    out->mistake = finding->mistake;
}
