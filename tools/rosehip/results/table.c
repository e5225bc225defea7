// Prints a run: a line for each row, but grids for the copy matrix.
#include "results/table.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "results/figures.h"

// So many failures of one workload are spelt out. More tend to have the same cause.
#define REASONS_SHOWN 3

typedef struct {
    const result_row *begin;
    const result_row *end;
    int label_width;
} row_span;

void table_print_heading(const result_run *run) {
    const char(*facts)[FACT_BYTES] = run->facts;
    printf("%s on %s\n", facts[FACT_DEVICE_NAME], run_name(run).text);
    printf("rosehip %s; %s, CPUs: %s, huge pages: %s\n", facts[FACT_ROSEHIP], facts[FACT_CPU],
           facts[FACT_CPUS], facts[FACT_HUGE_PAGES]);
    if (facts[FACT_CONDITIONS][0] != '\0')
        printf("Conditions: %s\n", facts[FACT_CONDITIONS]);
    if (run_has_baseline(run))
        printf("Baseline: %s, on %s\n", facts[FACT_BASELINE], facts[FACT_BASELINE_DEVICE]);
    puts("Bytes are counted once; GB is 10^9 bytes; us is for one operation.");
    printf("Columns: case, size, median and spread%s%s.\n",
           run_has_baseline(run) ? ", the baseline's, ratio" : "",
           run->has_targets ? ", target (! if missed)" : "");
}

short_text format_target(double target) {
    short_text out = {""};
    if (target > 0)
        snprintf(out.text, sizeof out.text, target == TARGET_LEVEL ? "level" : "%gx", target);
    return out;
}

static short_text cell(double figure, const result_row *row) {
    if (figure > 0)
        return format_figure(figure);
    return row_failure(row) != NULL ? (short_text){"FAIL"} : (short_text){"-"};
}

static void print_side(const result_row *row, const outcome *side) {
    if (side->state == OUTCOME_MEASURED)
        printf(" %6s %2.0f%%", format_figure(row_figure(row, side)).text,
               outcome_spread(side) * 100);
    else
        printf(" %10s", side->state == OUTCOME_FAILED ? "FAILED" : "skipped");
}

static void print_lines(row_span rows, bool with_baseline) {
    int size_width = 0;
    const result_row *timed = rows.begin; // A row that no side measured has no bytes.
    for (const result_row *row = rows.begin; row != rows.end; row++) {
        size_width = MAX(size_width, (int)strlen(format_size(row->size).text));
        timed = row->bytes > 0 ? row : timed;
    }
    printf("%s (%s)\n", timed->workload, row_unit(timed));
    for (const result_row *row = rows.begin; row != rows.end; row++) {
        printf(" %-*s %*s", rows.label_width, row->label, size_width,
               row->size > 0 ? format_size(row->size).text : "");
        print_side(row, &row->sides[SIDE_ROSEHIP]);
        if (with_baseline)
            print_side(row, &row->sides[SIDE_BASELINE]);
        if (row_ratio(row) > 0)
            printf(" %5sx%s%s%s", format_figure(row_ratio(row)).text, row->target > 0 ? " " : "",
                   format_target(row->target).text, row_misses_target(row) ? "!" : "");
        putchar('\n');
    }
}

static double own_figure(const result_row *row) {
    return row_figure(row, &row->sides[SIDE_ROSEHIP]);
}

// Every case of the matrix has the same sizes, in the same order.
static void print_grid(row_span rows, const char *title, double figure(const result_row *)) {
    int cell_width = 5;
    for (const result_row *row = rows.begin; row != rows.end; row++)
        cell_width = MAX(cell_width, (int)strlen(format_size(row->size).text));
    printf("%-*s", rows.label_width + 1, title);
    for (const result_row *row = rows.begin; row != rows.end; row++)
        if (strcmp(row->label, rows.begin->label) == 0)
            printf(" %*s", cell_width, format_size(row->size).text);
    for (const result_row *row = rows.begin; row != rows.end; row++) {
        if (row == rows.begin || strcmp(row->label, row[-1].label) != 0)
            printf("\n %-*s", rows.label_width, row->label);
        printf(" %*s", cell_width, cell(figure(row), row).text);
    }
    putchar('\n');
}

static void print_grids(row_span rows, bool with_baseline) {
    print_grid(rows, "matrix (GB/s)", own_figure);
    if (with_baseline)
        print_grid(rows, "matrix (ratio)", row_ratio);
    double spreads = 0;
    double widest = 0;
    for (const result_row *row = rows.begin; row != rows.end; row++) {
        const double spread = outcome_spread(&row->sides[SIDE_ROSEHIP]) * 100;
        spreads += spread;
        widest = MAX(widest, spread);
    }
    printf(" spread: %.0f%% on average, %.0f%% at most\n",
           spreads / (double)(rows.end - rows.begin), widest);
}

static void print_reasons(row_span rows) {
    size_t count = 0;
    const char *previous = "";
    for (const result_row *row = rows.begin; row != rows.end; row++) {
        for (side_index side = 0; side < SIDE_COUNT; side++) {
            const outcome *result = &row->sides[side];
            if (result->reason[0] == '\0' || strcmp(result->reason, previous) == 0)
                continue;
            previous = result->reason;
            if (count++ < REASONS_SHOWN)
                printf(" %s %s %s: %s\n", side_names[side],
                       result->state == OUTCOME_FAILED ? "FAILED" : "skipped", row_name(row).text,
                       result->reason);
        }
    }
    if (count > REASONS_SHOWN)
        printf(" and %zu more, which --json and --csv record\n", count - REASONS_SHOWN);
}

void table_print_workload(const result_run *run, size_t first) {
    row_span rows = {&run->rows[first], &run->rows[run_workload_end(run, first)], 0};
    for (const result_row *row = rows.begin; row != rows.end; row++)
        rows.label_width = MAX(rows.label_width, (int)strlen(row->label));
    // A few cells read better as lines, which have room for their spreads.
    if (strcmp(rows.begin->mean, MEAN_MATRIX) == 0 && rows.end - rows.begin > 9)
        print_grids(rows, run_has_baseline(run));
    else
        print_lines(rows, run_has_baseline(run));
    print_reasons(rows);
    fflush(stdout);
}

static void print_mean(const result_run *run, const char *name, double target) {
    const mean_ratio mean = run_mean_ratio(run, name);
    if (mean.measured == 0)
        return;
    printf("Geometric mean of the %s rows (%zu of %zu measured): %sx", name, mean.measured,
           mean.planned, format_figure(mean.ratio).text);
    if (run->has_targets)
        printf(", target %s%s", format_target(target).text,
               mean_misses_target(mean.ratio, target) ? "!" : "");
    putchar('\n');
}

void table_print_summary(const result_run *run) {
    size_t failed = 0;
    size_t skipped = 0;
    size_t missed = 0;
    FOR_EACH_ROW (row, run) {
        const outcome_state worse = MAX(row->sides[0].state, row->sides[1].state);
        failed += worse == OUTCOME_FAILED;
        skipped += worse == OUTCOME_SKIPPED;
        missed += row_misses_target(row);
    }
    print_mean(run, MEAN_MATRIX, TARGET_MATRIX);
    print_mean(run, MEAN_LEVEL, TARGET_LEVEL);
    printf("Rows: %zu measured and checked, %zu failed, %zu skipped",
           run->row_count - failed - skipped, failed, skipped);
    if (run->has_targets)
        printf("; %zu below target", missed);
    puts(run->interrupted ? "; interrupted." : ".");
}
