#include "check/findings.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"

// In text. The JSON has all.
#define SHOWN_FRAMES 4

// Scripts match on these, so they never change.
static const char *const kinds[RH_MISTAKE_KINDS] = {
    [RH_MISTAKE_OUT_OF_BOUNDS] = "out-of-bounds",
    [RH_MISTAKE_USE_AFTER_FREE] = "use-after-free",
    [RH_MISTAKE_PAGEABLE_ACCESS] = "pageable-access",
    [RH_MISTAKE_HOST_ACCESS] = "host-access",
    [RH_MISTAKE_MISSING_WAIT] = "missing-wait",
    [RH_MISTAKE_RACE] = "race",
    [RH_MISTAKE_UNWRITTEN] = "unwritten",
    [RH_MISTAKE_DOUBLE_FREE] = "double-free",
    [RH_MISTAKE_BAD_FREE] = "bad-free",
    [RH_MISTAKE_FREED_WHILE_REGISTERED] = "freed-while-registered",
    [RH_MISTAKE_LEAK] = "leak",
    [RH_MISTAKE_SANITIZER] = "sanitizer",
};

static int compare(const void *left, const void *right) {
    const rh_check_finding *a = *(const rh_check_finding *const *)left;
    const rh_check_finding *b = *(const rh_check_finding *const *)right;
    const int by_rank =
        rh_check_rank_before(b->rank, a->rank) - rh_check_rank_before(a->rank, b->rank);
    int order = by_rank != 0 ? by_rank : strncmp(a->text, b->text, sizeof a->text);
    for (size_t i = 0; order == 0 && i < RH_CHECK_PLACES; i++) {
        const uint64_t in_a = a->places[i].frames[0].address;
        const uint64_t in_b = b->places[i].frames[0].address;
        order = (in_a > in_b) - (in_a < in_b);
    }
    return order;
}

static size_t place_count(const rh_check_finding *finding) {
    size_t count = 0;
    while (count < RH_CHECK_PLACES && finding->places[count].role[0] != '\0')
        count++;
    return count;
}

static json_t *describe(const rh_check_finding *finding, const line_table *lines) {
    json_t *places = json_array();
    for (size_t i = 0; i < place_count(finding); i++) {
        const rh_check_place *place = &finding->places[i];
        json_array_append_new(places, json_pack("{s:o, s:o}", "role",
                                                lines_text(place->role, sizeof place->role),
                                                "frames", lines_of(lines, place)));
    }
    return json_pack("{s:s, s:o, s:o}", "kind", kinds[finding->mistake % RH_MISTAKE_KINDS],
                     "message", lines_text(finding->text, sizeof finding->text), "places", places);
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void print_frame(const json_t *frame, FILE *file) {
    if (text_at(frame, "file") != NULL)
        fprintf(file, "%s:%" JSON_INTEGER_FORMAT, text_at(frame, "file"),
                json_integer_value(json_object_get(frame, "line")));
    else
        fprintf(file, "%s+%s", text_at(frame, "binary"), text_at(frame, "address"));
    if (text_at(frame, "function") != NULL)
        fprintf(file, " in %s", text_at(frame, "function"));
    fputc('\n', file);
}

// The optimiser makes many instructions of one line, which is still one mistake.
static bool is_repeat(json_t *seen, const json_t *finding, size_t key_places) {
    char *key = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&key, &size);
    if (file == NULL)
        return false;
    fputs(text_at(finding, "kind"), file);
    const json_t *places = json_object_get(finding, "places");
    for (size_t i = 0; i < rh_min(key_places, json_array_size(places)); i++) {
        const json_t *frames = json_object_get(json_array_get(places, i), "frames");
        for (size_t j = 0; j < json_array_size(frames); j++)
            print_frame(json_array_get(frames, j), file);
    }
    fclose(file);
    const bool repeat = json_object_get(seen, key) != NULL;
    json_object_set_new(seen, key, json_true());
    free(key);
    return repeat;
}

json_t *findings_collect(const rh_check_log *log, line_table *lines) {
    const rh_check_finding *sorted[RH_CHECK_FINDINGS];
    size_t count = 0;
    for (size_t i = 0; i < rh_min(log->finding_count, RH_CHECK_FINDINGS); i++) {
        const rh_check_finding *finding = &log->findings[i];
        if (finding->mistake == RH_MISTAKE_NONE || finding->mistake >= RH_MISTAKE_KINDS)
            continue;
        sorted[count++] = finding;
        for (size_t place = 0; place < place_count(finding); place++)
            lines_add(lines, &finding->places[place]);
    }
    qsort((void *)sorted, count, sizeof sorted[0], compare);
    lines_resolve(lines);
    json_t *findings = json_array();
    json_t *seen = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *finding = describe(sorted[i], lines);
        if (!is_repeat(seen, finding, sorted[i]->key_places))
            json_array_append(findings, finding);
        json_decref(finding);
    }
    json_decref(seen);
    return findings;
}

static void print_place(const json_t *place, FILE *file) {
    const json_t *frames = json_object_get(place, "frames");
    for (size_t i = 0; i < rh_min(json_array_size(frames), SHOWN_FRAMES); i++) {
        fprintf(file, "  %12s %s ", i == 0 ? text_at(place, "role") : "", i == 0 ? "at" : "by");
        print_frame(json_array_get(frames, i), file);
    }
}

void findings_print(const json_t *findings, FILE *file) {
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const json_t *places = json_object_get(finding, "places");
        fprintf(file, "\n%s: %s\n", text_at(finding, "kind"), text_at(finding, "message"));
        for (size_t place = 0; place < json_array_size(places); place++)
            print_place(json_array_get(places, place), file);
    }
}
