// Chooses the rows of each plot, and writes its script.
#include "report/plots.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/util.h"
#include "results/figures.h"

#define WIDTH 900
#define MOST_SERIES 6
#define MOST_BARS 400
#define MOST_MATRIX_ROWS 4096

// Okabe and Ito's colours, which colour-blind readers can tell apart.
static const char *const colours[MOST_SERIES] = {"#d55e00", "#e69f00", "#0072b2",
                                                 "#56b4e9", "#009e73", "#555555"};

// A file's text reaches a script only through here, where it loses all that could be syntax, for
// gnuplot or in the SVG.
static void write_name(FILE *script, const char *text) {
    fputc('"', script);
    for (; *text != '\0'; text++)
        fputc(isalnum((unsigned char)*text) || strchr(" ,.=_->", *text) != NULL ? *text : '?',
              script);
    fputc('"', script);
}

static void start_plot(FILE *script, size_t height) {
    fprintf(
        script,
        "set terminal svg size %d,%zu dynamic noenhanced font 'sans-serif,13' background 'white'\n"
        "set border 3 linecolor '#888888'\nset tics nomirror out scale 0.5 textcolor 'black'\n",
        WIDTH, height);
}

static bool in_matrix(const result_row *row) {
    return strcmp(row->mean, MEAN_MATRIX) == 0;
}

static bool has_bandwidth(const result_row *row) {
    return row->bytes > 0 && row->size > 0 && row->sides[SIDE_ROSEHIP].state == OUTCOME_MEASURED;
}

typedef struct {
    const result_row *firsts[MOST_SERIES];
    size_t count;
} series_list;

static void add_series(series_list *list, const result_row *row) {
    for (size_t i = 0; i < list->count; i++)
        if (row_same_case(list->firsts[i], row))
            return;
    if (list->count < MOST_SERIES && has_bandwidth(row))
        list->firsts[list->count++] = row;
}

// The matrix's everyday pairs or, without those, the first cases that move bytes.
static series_list choose_series(const result_run *run) {
    static const char *const everyday[MOST_SERIES] = {"pageable>device",   "device>pageable",
                                                      "pinned>device",     "device>pinned",
                                                      "pageable>pageable", "device>device"};
    series_list list = {0};
    for (size_t i = 0; i < MOST_SERIES; i++)
        FOR_EACH_ROW (row, run)
            if (in_matrix(row) && strcmp(row->label, everyday[i]) == 0)
                add_series(&list, row);
    const bool found = list.count > 0;
    for (size_t i = 0; i < run->row_count && !found; i++)
        add_series(&list, &run->rows[i]);
    return list;
}

typedef double figure_fn(const result_row *row, const outcome *side);

static void write_series_data(const result_run *run, const series_list *list, figure_fn *figure,
                              FILE *script) {
    for (size_t i = 0; i < list->count; i++) {
        fprintf(script, "$series%zu << END\n", i);
        for (const result_row *row = list->firsts[i]; row != run->rows + run->row_count; row++)
            if (row_same_case(row, list->firsts[i]) && has_bandwidth(row))
                fprintf(script, "%" PRIu64 " %g %g\n", row->size, figure(row, &row->sides[0]),
                        row->sides[1].state == OUTCOME_MEASURED ? figure(row, &row->sides[1])
                                                                : NAN);
        fputs("END\n", script);
    }
}

static bool write_by_size(const result_run *run, figure_fn *figure, const char *axis,
                          FILE *script) {
    const series_list list = choose_series(run);
    if (list.count == 0)
        return false;
    start_plot(script, 440);
    write_series_data(run, &list, figure, script);
    fputs("set xtics ('1' 1", script);
    for (uint64_t size = 4; size <= 1024 * RH_GIB; size *= 4)
        fprintf(script, ", '%s' %" PRIu64, format_size(size).text, size);
    fputs(")\n", script);
    fprintf(script,
            "set logscale x 2\nset logscale y\nset ytics format '%%g'\n"
            "set offsets graph 0.03, graph 0.03, 0, 0\nset autoscale xfix\n"
            "set grid linecolor '#bbbbbb' dashtype solid\nset xlabel 'size'\nset ylabel '%s'\n"
            "set key outside right top Left reverse spacing 1.4\nplot ",
            axis);
    for (size_t i = 0; i < list.count; i++) {
        long_text name;
        snprintf(name.text, sizeof name.text, "%s%s%s",
                 in_matrix(list.firsts[i]) ? "" : list.firsts[i]->workload,
                 in_matrix(list.firsts[i]) ? "" : " ", list.firsts[i]->label);
        // `smooth unique` sorts by size.
        fprintf(script,
                "%s$series%zu using 1:2 smooth unique with linespoints linewidth 2 "
                "pointtype 7 pointsize 0.5 linecolor '%s' title ",
                i > 0 ? ", " : "", i, colours[i]);
        write_name(script, name.text);
        if (list.firsts[i]->sides[SIDE_BASELINE].state == OUTCOME_MEASURED)
            fprintf(
                script,
                ", $series%zu using 1:3 smooth unique with linespoints linewidth 1.5 dashtype 2 "
                "pointtype 6 pointsize 0.5 linecolor '%s' notitle",
                i, colours[i]);
    }
    if (run_has_baseline(run))
        fputs(", keyentry with lines linewidth 2 linecolor 'black' title 'rosehip'"
              ", keyentry with lines dashtype 2 linecolor 'black' title 'baseline'",
              script);
    fputc('\n', script);
    return true;
}

static bool write_bandwidth(const result_run *run, FILE *script) {
    return write_by_size(run, row_figure, "GB/s, bytes counted once", script);
}

static double microseconds(const result_row *row, const outcome *side) {
    (void)row;
    return outcome_median(side) * 1e6;
}

static bool write_latency(const result_run *run, FILE *script) {
    return write_by_size(run, microseconds, "microseconds for one copy", script);
}

static double cell_figure(const result_run *run, const result_row *row) {
    return run_has_baseline(run) ? row_ratio(row) : row_figure(row, &row->sides[SIDE_ROSEHIP]);
}

// A line for each cell: column, line, figure, its text, the size and the pair.
static size_t write_cells(const result_run *run, const result_row *first, size_t count,
                          FILE *script) {
    size_t line = 0;
    size_t column = 0;
    fputs("$cells << END\n", script);
    for (const result_row *row = first; row != first + count; row++, column++) {
        if (row != first && !row_same_case(row, row - 1)) {
            line++;
            column = 0;
        }
        const double figure = cell_figure(run, row);
        if (figure == 0)
            continue;
        fprintf(script, "%zu %zu %g \"%s%s\" \"%s\" ", column, line, figure,
                format_figure(figure).text, run_has_baseline(run) ? "x" : "",
                format_size(row->size).text);
        write_name(script, row->label);
        fputc('\n', script);
    }
    fputs("END\n", script);
    return line + 1;
}

static bool write_matrix(const result_run *run, FILE *script) {
    size_t first = 0;
    while (first < run->row_count &&
           !(in_matrix(&run->rows[first]) && cell_figure(run, &run->rows[first]) > 0))
        first++;
    if (first == run->row_count)
        return false;
    while (first > 0 && in_matrix(&run->rows[first - 1]))
        first--;
    const size_t count = rh_min(run_workload_end(run, first) - first, MOST_MATRIX_ROWS);
    const size_t lines = write_cells(run, &run->rows[first], count, script);
    start_plot(script, 70 + 26 * lines);
    fputs(run_has_baseline(run)
              ? "set palette defined (0 '#e08a5a', 1 'white', 2 '#5aa5d6')\nset cbrange [-3:3]\n"
              : "set palette defined (0 'white', 1 '#5aa5d6')\nset cbrange [-2:11]\n",
          script);
    fprintf(script,
            "unset colorbox\nunset border\nunset key\nset tics scale 0\nset autoscale xfix\n"
            "set yrange [%zu - 0.5:-0.5]\nset xlabel '%s, by size'\n"
            "plot $cells using 1:2:(0.49):(0.47):(log($3)/log(2)):xtic(5):ytic(6) with boxxyerror "
            "fillstyle solid noborder fillcolor palette, $cells using 1:2:4 with labels\n",
            lines, run_has_baseline(run) ? "speed against the baseline" : "GB/s");
    return true;
}

static bool has_bar(const result_row *row) {
    return !in_matrix(row) && row_ratio(row) > 0;
}

static bool write_ratios(const result_run *run, FILE *script) {
    size_t bars = 0;
    double least = 0.5;
    double most = 2;
    FOR_EACH_ROW (row, run) {
        if (!has_bar(row) || bars == MOST_BARS)
            continue;
        const double ratio = row_ratio(row);
        fprintf(script, "%s%zu %g %g %d \"%sx\" ", bars == 0 ? "$bars << END\n" : "", bars, ratio,
                row->target > 0 ? row->target : NAN, row_misses_target(row) ? 0xe08a5a : 0x5aa5d6,
                format_figure(ratio).text);
        write_name(script, row_name(row).text);
        fputc('\n', script);
        least = fmin(least, ratio);
        most = fmax(most, fmax(ratio, row->target));
        bars++;
    }
    if (bars == 0)
        return false;
    fputs("END\n", script);
    start_plot(script, 80 + 18 * bars);
    fprintf(
        script,
        "set logscale x\nset xrange [%g:%g]\nset yrange [%zu - 0.3:-0.7]\nunset key\n"
        "set xtics format '%%gx'\nset ytics scale 0 font ',12'\nset rmargin 9\n"
        "set grid xtics linecolor '#bbbbbb' dashtype solid\n"
        "set xlabel 'speed against the baseline%s'\n"
        "plot $bars using 2:1:(1):2:($1-0.35):($1+0.35):4:ytic(6) with boxxyerror fillstyle "
        "solid noborder linecolor rgb variable, $bars using (%g):1:5 with labels left font ',12'"
        "%s\n",
        least / 1.2, most * 1.2, bars,
        run->has_targets ? "; a mark is the target, and orange misses it" : "", most * 1.2,
        run->has_targets ? ", $bars using 3:($1-0.45):(0):(0.9) with vectors nohead linewidth 2 "
                           "linecolor 'black'"
                         : "");
    return true;
}

const plot plots[PLOT_COUNT] = {
    {"bandwidth", "Bandwidth by size", write_bandwidth},
    {"latency", "Time for one copy of a series, by size", write_latency},
    {"matrix", "The copy matrix", write_matrix},
    {"ratios", "Ratios to the baseline", write_ratios},
};
