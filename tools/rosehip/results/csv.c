// Writes a line for each row, with its run's facts repeated on it.
#include "results/csv.h"

#include <inttypes.h>
#include <string.h>

#include "results/figures.h"

// A spreadsheet would run a cell that starts with one of these as a formula.
#define FORMULA_STARTS "=+-@"

static void write_text(FILE *file, const char *text) {
    const char first = text[strspn(text, " ")];
    fputs(first != '\0' && strchr(FORMULA_STARTS, first) != NULL ? "\"'" : "\"", file);
    for (; *text != '\0'; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputc('"', file);
}

static void write_figure(FILE *file, double figure) {
    if (figure > 0)
        fprintf(file, "%.6g", figure);
    fputc(',', file);
}

static void write_side(FILE *file, const result_row *row, const outcome *side) {
    static const char *const states[] = {"", "measured", "skipped", "failed"};
    fprintf(file, "%s,", states[side->state]);
    write_figure(file, row_figure(row, side));
    if (side->state == OUTCOME_MEASURED)
        fprintf(file, "%.4f", outcome_spread(side));
    fputc(',', file);
    write_text(file, side->reason);
    fputc(',', file);
}

static void write_row(FILE *file, const result_run *run, const result_row *row) {
    write_text(file, row->workload);
    fputc(',', file);
    write_text(file, row->label);
    fprintf(file, ",%" PRIu64 ",%" PRIu64 ",%s,", row->size, row->bytes, row_unit(row));
    for (side_index side = 0; side < SIDE_COUNT; side++)
        write_side(file, row, &row->sides[side]);
    write_figure(file, row_ratio(row));
    write_figure(file, row->target);
    for (fact i = 0; i < FACT_COUNT; i++) {
        write_text(file, run->facts[i]);
        fputc(i + 1 < FACT_COUNT ? ',' : '\n', file);
    }
}

void results_write_csv(const results *all, FILE *file) {
    fputs("workload,case,size,bytes,unit,state,median,spread,reason,"
          "baseline_state,baseline_median,baseline_spread,baseline_reason,ratio,target",
          file);
    for (fact i = 0; i < FACT_COUNT; i++)
        fprintf(file, ",%s", fact_keys[i]);
    fputc('\n', file);
    for (size_t i = 0; i < all->run_count; i++)
        for (size_t j = 0; j < all->runs[i].row_count; j++)
            write_row(file, &all->runs[i], &all->runs[i].rows[j]);
}
