// Finds the runs that stand out from the others.
#include "results/fleet.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/command.h"
#include "results/figures.h"

// Healthy devices of one model differ by less, and a link of half the width or speed by more.
#define OUTLIER_THRESHOLD 0.25

void fleet_print_failures(const results *all) {
    FOR_EACH_RUN (run, all) {
        FOR_EACH_ROW (row, run) {
            const outcome *failure = row_failure(row);
            if (failure != NULL) {
                printf("FAILED %s: %s: %s\n", run_title(run).text, row_name(row).text,
                       failure->reason);
                break;
            }
        }
    }
}

typedef struct {
    const result_row *row;
    size_t run;
} entry;

typedef struct {
    size_t slow_rows;
    const result_row *worst;
    double worst_fraction; // Of the typical speed.
} standing;

static int compare_entries(const void *left, const void *right) {
    const double a = outcome_median(((const entry *)left)->row->sides);
    const double b = outcome_median(((const entry *)right)->row->sides);
    return (a > b) - (a < b);
}

static void judge_row(const results *all, const result_row *like, size_t index, entry *entries,
                      standing *standings) {
    size_t count = 0;
    for (size_t i = 0; i < all->run_count; i++) {
        const result_row *row = run_find_row(&all->runs[i], like, index);
        if (row != NULL && row->sides[SIDE_ROSEHIP].state == OUTCOME_MEASURED)
            entries[count++] = (entry){row, i};
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++) {
        const outcome *typical = entries[(count - 1) / 2].row->sides; // Of two, the faster.
        const outcome *own = entries[i].row->sides;
        if (!outcome_is_slower(own, typical, OUTLIER_THRESHOLD))
            continue;
        standing *place = &standings[entries[i].run];
        const double fraction = outcome_median(typical) / outcome_median(own);
        if (place->slow_rows++ == 0 || fraction < place->worst_fraction)
            *place = (standing){place->slow_rows, entries[i].row, fraction};
    }
}

void fleet_print_outliers(const results *all) {
    if (all->run_count < 2)
        return;
    const result_run *longest = all->runs;
    for (size_t i = 1; i < all->run_count; i++)
        longest = all->runs[i].row_count > longest->row_count ? &all->runs[i] : longest;
    entry *entries = command_allocate(all->run_count, sizeof *entries);
    standing *standings = command_allocate(all->run_count, sizeof *standings);
    for (size_t i = 0; i < longest->row_count; i++)
        judge_row(all, &longest->rows[i], i, entries, standings);
    size_t outliers = 0;
    for (size_t i = 0; i < all->run_count; i++) {
        const result_run *run = &all->runs[i];
        if (standings[i].worst == NULL)
            continue;
        outliers++;
        printf("Outlier %s: slow in %zu of %zu rows; at worst %s, at %.0f%% of the typical "
               "speed\n",
               run_title(run).text, standings[i].slow_rows, run->row_count,
               row_name(standings[i].worst).text, standings[i].worst_fraction * 100);
    }
    printf("Outliers: %zu of %zu.\n", outliers, all->run_count);
    free(standings);
    free(entries);
}
