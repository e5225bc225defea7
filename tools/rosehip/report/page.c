// Writes the page: for each run its facts, its plots and a table of every row.
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

#include "report/gnuplot.h"
#include "results/figures.h"
#include "results/table.h"

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>rosehip benchmark</title>\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white;\n"
    "       max-width: 900px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
    "h2 { border-top: 1px solid #ccc; padding-top: 1em }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1.5em; font-size: 14px }\n"
    "dt { color: #666 } dd { margin: 0 } svg { width: 100%; height: auto }\n"
    "details { overflow-x: auto } summary { cursor: pointer; font-weight: bold }\n"
    "table { border-collapse: collapse; width: 100%; font-size: 14px; overflow-wrap: normal;\n"
    "        font-variant-numeric: tabular-nums }\n"
    "th, td { text-align: right; padding: 1px 8px; border-bottom: 1px solid #eee }\n"
    "tr > :first-child { text-align: left } .bad { color: #b34700; font-weight: bold }\n"
    "</style>\n<h1>rosehip benchmark</h1>\n"
    "<p>Figures are medians. A spread is the distance between the quartiles. Bytes are counted "
    "once, and a GB is 10<sup>9</sup> bytes.</p>\n";

static void write_text(FILE *page, const char *text) {
    for (; *text != '\0'; text++) {
        if (strchr("<>&\"'", *text) != NULL)
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
    }
}

static void write_between(FILE *page, const char *before, const char *text, const char *after) {
    fputs(before, page);
    write_text(page, text);
    fputs(after, page);
}

static void write_findings(const result_run *run, FILE *page) {
    static const char *const means[] = {MEAN_MATRIX, MEAN_LEVEL};
    for (size_t i = 0; i < sizeof means / sizeof means[0]; i++) {
        const mean_ratio mean = run_mean_ratio(run, means[i]);
        if (mean.measured > 0)
            fprintf(page,
                    "<p><b>%sx</b> the baseline's speed in the geometric mean of %zu %s "
                    "rows.</p>\n",
                    format_figure(mean.ratio).text, mean.measured, means[i]);
    }
    if (run->interrupted)
        fputs("<p class=\"bad\">This run was interrupted.</p>\n", page);
    FOR_EACH_ROW (row, run) {
        for (side_index side = 0; side < SIDE_COUNT; side++) {
            if (row->sides[side].state != OUTCOME_FAILED)
                continue;
            fprintf(page, "<p class=\"bad\">%s failed ", side_names[side]);
            write_between(page, "", row_name(row).text, ": ");
            write_between(page, "", row->sides[side].reason, "</p>\n");
        }
    }
}

static void write_side(const result_row *row, const outcome *side, FILE *page) {
    if (side->state == OUTCOME_MEASURED)
        fprintf(page, "<td>%s %s<td>%.0f%%", format_figure(row_figure(row, side)).text,
                row_unit(row), outcome_spread(side) * 100);
    else
        write_between(page, "<td colspan=\"2\">", side->reason, "");
}

static void write_table(const result_run *run, FILE *page) {
    fprintf(page,
            "<details><summary>All %zu rows</summary><table>\n<tr><th>Row<th>rosehip"
            "<th>Spread%s%s\n",
            run->row_count, run_has_baseline(run) ? "<th>Baseline<th>Spread<th>Ratio" : "",
            run->has_targets ? "<th>Target" : "");
    FOR_EACH_ROW (row, run) {
        write_between(page, row_misses_target(row) ? "<tr class=\"bad\"><td>" : "<tr><td>",
                      row_name(row).text, "");
        write_side(row, &row->sides[SIDE_ROSEHIP], page);
        if (run_has_baseline(run)) {
            write_side(row, &row->sides[SIDE_BASELINE], page);
            fprintf(page, row_ratio(row) > 0 ? "<td>%sx" : "<td>%.0s",
                    format_figure(row_ratio(row)).text);
        }
        if (run->has_targets)
            fprintf(page, "<td>%s", format_target(row->target).text);
        fputc('\n', page);
    }
    fputs("</table></details>\n", page);
}

static rh_status write_run(const result_run *run, size_t index, FILE *page) {
    fprintf(page, "<h2 id=\"run%zu\">", index + 1);
    write_between(page, "", run->facts[FACT_DEVICE_NAME], " on ");
    write_between(page, "", run->facts[FACT_HOST], "</h2>\n<dl>\n");
    for (fact i = 0; i < FACT_COUNT; i++) {
        if (run->facts[i][0] == '\0')
            continue;
        write_between(page, "<dt>", fact_keys[i], "");
        write_between(page, "<dd>", run->facts[i], "\n");
    }
    fputs("</dl>\n", page);
    write_findings(run, page);
    for (size_t i = 0; i < PLOT_COUNT; i++) {
        char *svg = NULL;
        RH_TRY(gnuplot_draw(&plots[i], run, &svg));
        if (svg != NULL)
            fprintf(page, "<h3>%s</h3>\n%s", plots[i].caption, svg);
        free(svg);
    }
    write_table(run, page);
    return RH_OK;
}

rh_status page_write(const results *all, FILE *page) {
    fputs(head, page);
    for (size_t i = 0; i < all->run_count && all->run_count > 1; i++) {
        fprintf(page, "<div><a href=\"#run%zu\">", i + 1);
        write_between(page, "", run_name(&all->runs[i]).text, "</a> ");
        write_between(page, "", all->runs[i].facts[FACT_DATE], "</div>\n");
    }
    for (size_t i = 0; i < all->run_count; i++)
        RH_TRY(write_run(&all->runs[i], i, page));
    fputs("</html>\n", page);
    return RH_OK;
}
