// `rosehip report`: reads results files, and writes a page or a single plot.
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/output.h"
#include "report/gnuplot.h"
#include "report/page.h"
#include "results/json.h"

static const struct argp_option option_table[] = {
    {"output", 'o', "FILE", 0, "The file to write (required)", 0},
    {"plot", 'p', "NAME", 0,
     "Write one plot of the first run, as SVG: bandwidth, latency, matrix or ratios", 0},
    {0},
};

static const char documentation[] =
    "Turns files of 'rosehip bench --json' into one self-contained HTML page with plots. It needs "
    "gnuplot.\v"
    "Examples:\n"
    "  rosehip report h100.json a100.json -o report.html\n"
    "  rosehip report h100.json --plot bandwidth -o bandwidth.svg\n"
    "\nExit status:\n"
    "  0 success, 2 bad usage or a bad file, 3 could not draw or write";

typedef struct {
    const char *output;
    const plot *only;
    char **inputs; // Ends in NULL.
} request;

static rh_status take_plot(const char *name, request *asked) {
    for (asked->only = plots; asked->only != plots + PLOT_COUNT; asked->only++)
        if (strcasecmp(name, asked->only->name) == 0)
            return RH_OK;
    return rh_fail(RH_BAD_ARGUMENT, "there is no plot '%s'; --help lists them", name);
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    switch (key) {
    case 'o':
        asked->output = text;
        return 0;
    case 'p':
        return command_option_result(state, key, text, take_plot(text, asked));
    case ARGP_KEY_ARGS:
        asked->inputs = state->argv + state->next;
        return 0;
    case ARGP_KEY_END:
        if (asked->inputs == NULL || asked->output == NULL)
            argp_error(state, "a results file and -o FILE are both needed");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static rh_status write_plot(const plot *what, const result_run *run, FILE *file) {
    char *svg = NULL;
    RH_TRY(gnuplot_draw(what, run, &svg));
    if (svg == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "the first run has no rows for the plot '%s'", what->name);
    fputs(svg, file);
    free(svg);
    return RH_OK;
}

static rh_status write_report(const request *asked, results *all) {
    for (char **path = asked->inputs; *path != NULL; path++) {
        if (output_same_file(asked->output, *path))
            return rh_fail(RH_BAD_ARGUMENT, "-o would overwrite the results in %s", *path);
        RH_TRY(results_load(*path, all));
    }
    output out;
    RH_TRY(output_open(asked->output, &out));
    const rh_status status = asked->only != NULL ? write_plot(asked->only, all->runs, out.file)
                                                 : page_write(all, out.file);
    if (status == RH_OK)
        return output_commit(&out);
    output_abandon(&out);
    return status;
}

exit_code report_main(int argc, char **argv) {
    static const struct argp parser = {.options = option_table,
                                       .parser = parse_option,
                                       .args_doc = "FILE...",
                                       .doc = documentation};
    request asked = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &asked);
    results all = {0};
    const exit_code code = command_report(write_report(&asked, &all));
    results_finish(&all);
    return code;
}
