// `rosehip compare`: sets two results files side by side, and finds what changed.
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "results/figures.h"
#include "results/json.h"

#define DEFAULT_THRESHOLD 0.1
#define UNMATCHED_SHOWN 5

static const struct argp_option option_table[] = {
    {"threshold", 't', "PERCENT", 0, "The least change of time that counts (default 10)", 0},
    {0},
};

static const char documentation[] =
    "Lists the rows whose time changed beyond both the threshold and the noise, between two files "
    "of 'rosehip bench --json'.\v"
    "A row that is slower, no longer works, or is new and fails is a regression. So is a device or "
    "a NUMA node that only OLD has.\n"
    "\nExamples:\n"
    "  rosehip compare before.json after.json\n"
    "\nExit status:\n"
    "  0 no regression, 1 a regression, 2 bad usage, a bad file or no row in common";

typedef struct {
    const char *paths[2];
    double threshold; // A fraction.
    size_t compared;
    size_t regressions;
    size_t improvements;
    size_t unmatched;
} comparison;

static error_t parse_option(int key, char *text, struct argp_state *state) {
    comparison *self = state->input;
    if (key == ARGP_KEY_ARG && state->arg_num < 2) {
        self->paths[state->arg_num] = text;
        return 0;
    }
    if (key == ARGP_KEY_END && state->arg_num < 2)
        argp_error(state, "two files are needed, OLD and NEW");
    return command_option_result(
        state, key, text, key == 't' ? parse_percentage(text, &self->threshold) : RH_NOT_FOUND);
}

static void compare_times(comparison *self, const result_row *old, const result_row *new) {
    const outcome *before = &old->sides[SIDE_ROSEHIP];
    outcome after = new->sides[SIDE_ROSEHIP];
    // A quick run copies fewer rows of a pitched case than a full one.
    for (uint32_t i = 0; i < after.sample_count && old->bytes > 0 && new->bytes > 0; i++)
        after.seconds[i] *= (double)old->bytes / (double)new->bytes;
    const bool slower = outcome_is_slower(&after, before, self->threshold);
    if (!slower && !outcome_is_slower(before, &after, self->threshold))
        return;
    self->regressions += slower;
    self->improvements += !slower;
    printf(" %s %s: %s to %s %s, %sx the speed\n", slower ? "SLOWER" : "faster", row_name(old).text,
           format_figure(row_figure(old, before)).text, format_figure(row_figure(old, &after)).text,
           row_unit(old), format_figure(outcome_median(before) / outcome_median(&after)).text);
}

static void report_broken(comparison *self, const result_row *row) {
    const outcome *own = &row->sides[SIDE_ROSEHIP];
    self->regressions++;
    printf(" %s %s: %s\n", own->state == OUTCOME_FAILED ? "FAILED" : "SKIPPED", row_name(row).text,
           own->reason);
}

static void compare_rows(comparison *self, const result_row *old, const result_row *new) {
    const outcome_state before = old->sides[SIDE_ROSEHIP].state;
    const outcome *after = &new->sides[SIDE_ROSEHIP];
    self->compared++;
    if (before == OUTCOME_MEASURED && after->state == OUTCOME_MEASURED) {
        compare_times(self, old, new);
    } else if (after->state > before) {
        report_broken(self, new);
    } else if (after->state == OUTCOME_MEASURED) {
        self->improvements++;
        printf(" works now %s\n", row_name(new).text);
    }
}

static void list_unmatched(comparison *self, const result_run *own, const result_run *other,
                           const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < own->row_count; i++)
        if (run_find_row(other, &own->rows[i], i) == NULL && count++ < UNMATCHED_SHOWN)
            printf(" only in %s: %s\n", name, row_name(&own->rows[i]).text);
    if (count > UNMATCHED_SHOWN)
        printf(" only in %s: %zu more\n", name, count - UNMATCHED_SHOWN);
    self->unmatched += count;
}

// A crash at exit is a row that only the run which had it has.
static void list_new_failures(comparison *self, const result_run *old, const result_run *new) {
    for (size_t i = 0; i < new->row_count; i++)
        if (new->rows[i].sides[SIDE_ROSEHIP].state == OUTCOME_FAILED &&
            run_find_row(old, &new->rows[i], i) == NULL)
            report_broken(self, &new->rows[i]);
}

static void compare_runs(comparison *self, const result_run *old, const result_run *new) {
    puts(run_title(new).text);
    for (fact i = 0; i < FACT_COUNT; i++)
        if (i != FACT_DATE && strcmp(old->facts[i], new->facts[i]) != 0)
            printf(" %s was '%s', is '%s'\n", fact_keys[i], old->facts[i], new->facts[i]);
    for (size_t i = 0; i < old->row_count; i++) {
        const result_row *row = run_find_row(new, &old->rows[i], i);
        if (row != NULL)
            compare_rows(self, &old->rows[i], row);
    }
    list_new_failures(self, old, new);
    list_unmatched(self, old, new, "OLD");
    list_unmatched(self, new, old, "NEW");
    if (new->interrupted)
        puts(" NEW was interrupted");
}

static bool same_fact(const result_run *a, const result_run *b, fact which) {
    return strcmp(a->facts[which], b->facts[which]) == 0;
}

// Gives a partner to the old runs that have none, from the new ones that are not taken. Two lone
// runs are compared whatever they ran on. Otherwise host and device number must agree.
static void pair_runs(const results *old, const results *new, bool same_conditions,
                      const result_run **partners, bool *taken) {
    const bool lone = old->run_count == 1 && new->run_count == 1;
    for (size_t i = 0; i < old->run_count; i++) {
        for (size_t j = 0; partners[i] == NULL && j < new->run_count; j++) {
            const result_run *a = &old->runs[i];
            const result_run *b = &new->runs[j];
            const bool alike = same_fact(a, b, FACT_HOST) && same_fact(a, b, FACT_DEVICE) &&
                               (!same_conditions || same_fact(a, b, FACT_CONDITIONS));
            if (!taken[j] && (lone || alike)) {
                partners[i] = b;
                taken[j] = true;
            }
        }
    }
}

static void compare_all(comparison *self, const results *old, const results *new) {
    const result_run **partners = command_allocate(old->run_count, sizeof *partners);
    bool *taken = command_allocate(new->run_count, sizeof *taken);
    pair_runs(old, new, true, partners, taken);
    pair_runs(old, new, false, partners, taken);
    for (size_t i = 0; i < old->run_count; i++) {
        if (partners[i] != NULL) {
            compare_runs(self, &old->runs[i], partners[i]);
            continue;
        }
        self->regressions++;
        self->unmatched += old->runs[i].row_count;
        printf("MISSING %s\n", run_title(&old->runs[i]).text);
    }
    for (size_t i = 0; i < new->run_count; i++) {
        if (taken[i])
            continue;
        self->unmatched += new->runs[i].row_count;
        printf("NEW %s\n", run_title(&new->runs[i]).text);
        list_new_failures(self, &(result_run){0}, &new->runs[i]);
    }
    free(taken);
    free((void *)partners);
}

static rh_status compare_files(comparison *self, results *old, results *new) {
    RH_TRY(results_load(self->paths[0], old));
    RH_TRY(results_load(self->paths[1], new));
    compare_all(self, old, new);
    if (self->compared == 0)
        return rh_fail(RH_BAD_ARGUMENT, "%s and %s have no row in common", self->paths[0],
                       self->paths[1]);
    printf("Regressions: %zu; improvements: %zu; rows compared: %zu; in one file only: %zu.\n",
           self->regressions, self->improvements, self->compared, self->unmatched);
    return RH_OK;
}

exit_code compare_main(int argc, char **argv) {
    static const struct argp parser = {.options = option_table,
                                       .parser = parse_option,
                                       .args_doc = "OLD NEW",
                                       .doc = documentation};
    comparison self = {.threshold = DEFAULT_THRESHOLD};
    argp_parse(&parser, argc, argv, 0, NULL, &self);
    results old = {0};
    results new = {0};
    const exit_code code = command_report(compare_files(&self, &old, &new));
    results_finish(&new);
    results_finish(&old);
    return command_worse(code, self.regressions > 0 ? EXIT_FINDING : EXIT_PASSED);
}
