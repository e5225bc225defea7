// Builds, searches and frees results.
#include "results/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/machine.h"

const char *const side_names[SIDE_COUNT] = {"rosehip", "baseline"};

#define AS_KEY(name, key) key,
const char *const fact_keys[FACT_COUNT] = {RUN_FACTS(AS_KEY)};

result_run *results_add_run(results *all) {
    all->runs = command_grow(all->runs, all->run_count, sizeof *all->runs);
    return &all->runs[all->run_count++];
}

result_row *run_add_row(result_run *run) {
    run->rows = command_grow(run->rows, run->row_count, sizeof *run->rows);
    return &run->rows[run->row_count++];
}

void run_add_failure(result_run *run, side_index side, const char *workload, const char *label,
                     const char *reason) {
    result_row *row = run_add_row(run);
    text_set(row->workload, sizeof row->workload, "%s", workload);
    text_set(row->label, sizeof row->label, "%s", label);
    row->sides[SIDE_ROSEHIP].state = OUTCOME_SKIPPED; // Files have this side in every row.
    row->sides[side].state = OUTCOME_FAILED;
    text_set(row->sides[side].reason, sizeof row->sides[side].reason, "%s", reason);
}

void results_finish(results *all) {
    for (size_t i = 0; i < all->run_count; i++)
        free(all->runs[i].rows);
    free(all->runs);
    *all = (results){0};
}

void run_set_device(result_run *run, int ordinal, const device_identity *device) {
    FACT_SET(run, HOST, "%s", machine_host_name().text);
    FACT_SET(run, DEVICE, "%d", ordinal);
    FACT_SET(run, DEVICE_NAME, "%s", device->name);
    FACT_SET(run, UUID, "%s", device->uuid);
    FACT_SET(run, PCI, "%s", device->pci);
}

bool row_same_case(const result_row *a, const result_row *b) {
    return strcmp(a->label, b->label) == 0 && strcmp(a->workload, b->workload) == 0;
}

const result_row *run_find_row(const result_run *run, const result_row *like, size_t hint) {
    for (size_t i = 0; i < run->row_count; i++) {
        const result_row *row = &run->rows[(hint + i) % run->row_count];
        if (row->size == like->size && row_same_case(row, like))
            return row;
    }
    return NULL;
}

size_t run_workload_end(const result_run *run, size_t first) {
    size_t end = first;
    while (end < run->row_count && strcmp(run->rows[end].workload, run->rows[first].workload) == 0)
        end++;
    return end;
}

bool run_has_baseline(const result_run *run) {
    return run->facts[FACT_BASELINE][0] != '\0';
}

const outcome *row_failure(const result_row *row) {
    for (side_index side = 0; side < SIDE_COUNT; side++)
        if (row->sides[side].state == OUTCOME_FAILED)
            return &row->sides[side];
    return NULL;
}

bool results_have_failure(const results *all) {
    FOR_EACH_RUN (run, all)
        FOR_EACH_ROW (row, run)
            if (row_failure(row) != NULL)
                return true;
    return false;
}

long_text run_name(const result_run *run) {
    const char *pci = run->facts[FACT_PCI];
    long_text name;
    snprintf(name.text, sizeof name.text, "%s, device %s, UUID %s, PCI %s", run->facts[FACT_HOST],
             run->facts[FACT_DEVICE], run->facts[FACT_UUID], *pci != '\0' ? pci : "none");
    if (run->facts[FACT_DEVICE][0] == '\0')
        name.text[strlen(run->facts[FACT_HOST])] = '\0';
    return name;
}

long_text run_title(const result_run *run) {
    const char *conditions = run->facts[FACT_CONDITIONS];
    long_text title;
    snprintf(title.text, sizeof title.text, "%s%s%s", run_name(run).text,
             *conditions != '\0' ? ", " : "", conditions);
    return title;
}

long_text row_name(const result_row *row) {
    long_text name;
    snprintf(name.text, sizeof name.text, "%s %s%s%s", row->workload, row->label,
             row->size > 0 ? " " : "", row->size > 0 ? format_size(row->size).text : "");
    return name;
}
