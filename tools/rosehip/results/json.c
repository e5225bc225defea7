// Writes results as JSON, and reads them back with every field checked.
#include "results/json.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

#include "common/command.h"
#include "results/figures.h"

#define FORMAT_NAME "rosehip-bench"
// Rises when an older release would misread a file. Adding a field does not raise it.
#define FORMAT_VERSION 1

// Times outside these are no measurements, and would overflow the figures made from them.
#define LEAST_SECONDS 1e-12
#define MOST_SECONDS 1e6
#define MOST_COUNTED 0x1p62
// A run of every workload at the most sizes that --sizes takes stays below this.
#define MOST_ROWS 32768

static json_t *pack_outcome(const outcome *side) {
    if (side->state == OUTCOME_ABSENT)
        return NULL;
    if (side->state != OUTCOME_MEASURED)
        return json_pack("{ss}", side->state == OUTCOME_FAILED ? "failed" : "skipped",
                         side->reason);
    json_t *seconds = json_array();
    for (uint32_t i = 0; i < side->sample_count; i++)
        json_array_append_new(seconds, json_real(side->seconds[i]));
    return json_pack("{so}", "seconds", seconds);
}

static json_t *pack_row(const result_row *row) {
    return json_pack("{ss ss sI sI ss sf so so*}", "workload", row->workload, "case", row->label,
                     "size", (json_int_t)row->size, "bytes", (json_int_t)row->bytes, "mean",
                     row->mean, "target", row->target, side_names[0], pack_outcome(&row->sides[0]),
                     side_names[1], pack_outcome(&row->sides[1]));
}

static json_t *pack_run(const result_run *run) {
    json_t *facts = json_object();
    for (fact i = 0; i < FACT_COUNT; i++)
        json_object_set_new(facts, fact_keys[i], json_string(run->facts[i]));
    json_t *rows = json_array();
    for (size_t i = 0; i < run->row_count; i++)
        json_array_append_new(rows, pack_row(&run->rows[i]));
    return json_pack("{so sb sb so}", "facts", facts, "interrupted", run->interrupted,
                     "has_targets", run->has_targets, "rows", rows);
}

void results_write_json(const results *all, FILE *file) {
    json_t *runs = json_array();
    for (size_t i = 0; i < all->run_count; i++)
        json_array_append_new(runs, pack_run(&all->runs[i]));
    json_t *root =
        json_pack("{ss si so}", "format", FORMAT_NAME, "version", FORMAT_VERSION, "runs", runs);
    json_dumpf(root, file, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    fputc('\n', file);
    json_decref(root);
}

static rh_status unpack_samples(const json_t *seconds, outcome *side) {
    const size_t count = json_array_size(seconds);
    if (count == 0 || count > MAX_SAMPLES)
        return rh_fail(RH_BAD_ARGUMENT, "\"seconds\" is not a list of 1 to %d times", MAX_SAMPLES);
    for (size_t i = 0; i < count; i++) {
        side->seconds[i] = json_number_value(json_array_get(seconds, i));
        if (side->seconds[i] < LEAST_SECONDS || side->seconds[i] > MOST_SECONDS)
            return rh_fail(RH_BAD_ARGUMENT, "item %zu of \"seconds\" is not a number from %g to %g",
                           i + 1, LEAST_SECONDS, MOST_SECONDS);
    }
    side->state = OUTCOME_MEASURED;
    side->sample_count = (uint32_t)count;
    outcome_sort(side);
    return RH_OK;
}

static rh_status unpack_outcome(const json_t *object, outcome *side) {
    const char *failed = json_string_value(json_object_get(object, "failed"));
    const char *skipped = json_string_value(json_object_get(object, "skipped"));
    if (failed == NULL && skipped == NULL)
        return unpack_samples(json_object_get(object, "seconds"), side);
    side->state = failed != NULL ? OUTCOME_FAILED : OUTCOME_SKIPPED;
    text_set(side->reason, sizeof side->reason, "%s", failed != NULL ? failed : skipped);
    return RH_OK;
}

static rh_status get_text(const json_t *object, const char *key, char *text, size_t size) {
    const char *value = json_string_value(json_object_get(object, key));
    if (value == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "\"%s\" is missing, or is not a string", key);
    text_set(text, size, "%s", value);
    return RH_OK;
}

static rh_status get_number(const json_t *object, const char *key, double *number) {
    const json_t *value = json_object_get(object, key);
    *number = json_number_value(value);
    if (!json_is_number(value) || *number < 0 || *number > MOST_COUNTED)
        return rh_fail(RH_BAD_ARGUMENT, "\"%s\" is missing, negative, too large or no number", key);
    return RH_OK;
}

// Tools that rewrite JSON may spell 4096 as 4096.0.
static rh_status get_count(const json_t *object, const char *key, uint64_t *count) {
    double number = 0;
    RH_TRY(get_number(object, key, &number));
    *count = (uint64_t)number;
    return (double)*count == number ? RH_OK : rh_fail(RH_BAD_ARGUMENT, "\"%s\" is not whole", key);
}

static rh_status unpack_row(const json_t *object, result_row *row) {
    RH_TRY(get_text(object, "workload", row->workload, sizeof row->workload));
    RH_TRY(get_text(object, "case", row->label, sizeof row->label));
    RH_TRY(get_text(object, "mean", row->mean, sizeof row->mean));
    RH_TRY(get_count(object, "size", &row->size));
    RH_TRY(get_count(object, "bytes", &row->bytes));
    RH_TRY(get_number(object, "target", &row->target));
    for (side_index i = 0; i < SIDE_COUNT; i++) {
        const json_t *side = json_object_get(object, side_names[i]);
        const bool absent = i == SIDE_BASELINE && (side == NULL || json_is_null(side));
        if (!absent && unpack_outcome(side, &row->sides[i]) != RH_OK)
            return command_fail_in(RH_BAD_ARGUMENT, "\"%s\"", side_names[i]);
    }
    return RH_OK;
}

static rh_status unpack_run(const json_t *object, result_run *run) {
    const json_t *facts = json_object_get(object, "facts");
    const json_t *rows = json_object_get(object, "rows");
    if (!json_is_object(facts) || !json_is_array(rows))
        return rh_fail(RH_BAD_ARGUMENT, "the object \"facts\" or the list \"rows\" is missing");
    if (json_array_size(rows) > MOST_ROWS)
        return rh_fail(RH_BAD_ARGUMENT, "more than %d rows", MOST_ROWS);
    for (fact i = 0; i < FACT_COUNT; i++) {
        const json_t *value = json_object_get(facts, fact_keys[i]);
        if (json_is_string(value))
            text_set(run->facts[i], FACT_BYTES, "%s", json_string_value(value));
        else if (value != NULL && !json_is_null(value))
            return rh_fail(RH_BAD_ARGUMENT, "the fact \"%s\" is not a string", fact_keys[i]);
    }
    run->interrupted = json_is_true(json_object_get(object, "interrupted"));
    run->has_targets = json_is_true(json_object_get(object, "has_targets"));
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (unpack_row(json_array_get(rows, i), run_add_row(run)) != RH_OK)
            return command_fail_in(RH_BAD_ARGUMENT, "row %zu", i + 1);
    return RH_OK;
}

static rh_status unpack_file(const json_t *root, const char *name, results *all) {
    const char *format = json_string_value(json_object_get(root, "format"));
    if (format == NULL || strcmp(format, FORMAT_NAME) != 0)
        return rh_fail(RH_BAD_ARGUMENT, "%s was not written by 'rosehip bench --json'", name);
    const double version = json_number_value(json_object_get(root, "version"));
    if (version > FORMAT_VERSION)
        return rh_fail(RH_BAD_ARGUMENT,
                       "%s has format version %g, and rosehip " RH_VERSION " reads up to %d: use "
                       "a newer rosehip",
                       name, version, FORMAT_VERSION);
    const json_t *runs = json_object_get(root, "runs");
    if (version < 1)
        return rh_fail(RH_BAD_ARGUMENT, "%s: \"version\" is not a number from 1 up", name);
    if (json_array_size(runs) == 0)
        return rh_fail(RH_BAD_ARGUMENT, "%s has no runs", name);
    for (size_t i = 0; i < json_array_size(runs); i++)
        if (unpack_run(json_array_get(runs, i), results_add_run(all)) != RH_OK)
            return command_fail_in(RH_BAD_ARGUMENT, "%s: run %zu", name, i + 1);
    return RH_OK;
}

// Editors on Windows start a UTF-8 file with these bytes.
static void skip_byte_order_mark(FILE *file) {
    (void)fscanf(file, "\xEF\xBB\xBF");
}

rh_status results_read_json(FILE *file, const char *name, results *all) {
    skip_byte_order_mark(file);
    json_error_t error;
    json_t *root = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
    if (root == NULL && ferror(file))
        return rh_fail(RH_BAD_ARGUMENT, "cannot read %s: %s", name, strerror(errno));
    if (root == NULL && feof(file))
        return rh_fail(RH_BAD_ARGUMENT, "%s is truncated: it ends at line %d", name, error.line);
    if (root == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "%s is not JSON in UTF-8: line %d: %s", name, error.line,
                       error.text);
    const rh_status status = unpack_file(root, name, all);
    json_decref(root);
    return status;
}

rh_status results_load(const char *path, results *all) {
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "cannot open %s: %s", path, strerror(errno));
    const rh_status status = results_read_json(file, path, all);
    fclose(file);
    return status;
}
