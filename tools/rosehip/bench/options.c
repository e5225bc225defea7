// Reads the command line of `bench`, and plans its rows.
#include "bench/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/output.h"
#include "common/team.h"

#define SAMPLES 5
#define QUICK_SAMPLES 3
#define TIMEOUT_SECONDS 120

enum {
    KEY_FROM = 256,
    KEY_TO,
    KEY_CASE,
    KEY_NUMA,
    KEY_CORES,
    KEY_BUSY,
    KEY_DIRECT,
    KEY_JSON,
    KEY_CSV,
    KEY_TIMEOUT,
};

static const struct argp_option option_table[] = {
    {NULL, 0, NULL, 0, "What to measure:", 1},
    {"quick", 'q', NULL, 0, "Fewer and smaller sizes, and 3 samples", 0},
    {"workloads", 'w', "LIST", 0, "Only these workloads; NAME:SIZE gives one a size of its own", 0},
    {"sizes", 's', "LIST", 0, "Sizes such as 4K,100003,1M..1G; a range rises by factors of 4", 0},
    {"kinds", 'k', "LIST", 0, "Only copies among these of device, pageable, pinned, registered", 0},
    {"from", KEY_FROM, "LIST", 0, "Only copies from these kinds", 0},
    {"to", KEY_TO, "LIST", 0, "Only copies to these kinds", 0},
    {"case", KEY_CASE, "TEXT", 0, "Only cases whose name holds this text", 0},
    {"samples", 'n', "COUNT", 0, "Timed samples for each row (default 5)", 0},
    {NULL, 0, NULL, 0, "Where and how:", 2},
    {"baseline", 'b', "RUNTIME", 0,
     "Measure 'cuda', the libamdhip64 at a path or 'libc', turn about", 0},
    {"devices", 'd', "LIST", 0, "Such as 0,2-3, or 'all', one after another (default 0)", 0},
    {"numa", KEY_NUMA, "LIST", 0, "Bind threads and memory to each of these nodes in turn", 0},
    {"cores", KEY_CORES, "COUNT", 0, "Run on so many cores only", 0},
    {"busy", KEY_BUSY, NULL, 0, "Keep every core busy with a thread that spins", 0},
    {"direct", KEY_DIRECT, NULL, 0, "Turn the fast paths off, to time the copy engines alone", 0},
    {"timeout", KEY_TIMEOUT, "TIME", 0, "Fail a row when one sample takes longer (default 2m)", 0},
    {NULL, 0, NULL, 0, "Output:", 3},
    {"json", KEY_JSON, "FILE", 0, "Save every sample, for 'report' and 'compare'", 0},
    {"csv", KEY_CSV, "FILE", 0, "Save a line for each row", 0},
    {0},
};

static const char documentation[] =
    "Times copies, allocation, registration and launches, and checks every result.\v"
    "Under mpirun, each rank takes one device of its host, and rank 0 merges the results.\n"
    "\nExamples:\n"
    "  rosehip bench --quick\n"
    "  rosehip bench --baseline cuda --json h100.json\n"
    "  rosehip bench -w pageable --to device --sizes 1M..1G\n"
    "\nExit status:\n"
    "  0 every row was measured or skipped, 1 a row failed, 2 bad usage,\n"
    "  3 could not run, 130 interrupted (what was measured is saved)";

typedef struct {
    bool named;
    value_list sizes;
} workload_choice;

typedef struct {
    bench_options *options;
    bool any_named;
    workload_choice *each; // For each workload.
    value_list sizes;
    kind_set from;
    kind_set to;
    const char *case_text;
} selection;

void planned_row_describe(const planned_row *plan, result_row *row) {
    const bench_case *what = plan->what;
    char kinds[32] = "";
    if (what->from != KIND_NONE)
        snprintf(kinds, sizeof kinds, "%s>%s%s", kind_name(what->from), kind_name(what->to),
                 what->label != NULL ? " " : "");
    char threads[16] = "";
    if (what->threaded)
        snprintf(threads, sizeof threads, ", %d threads", MANY_THREADS);
    text_set(row->label, sizeof row->label, "%s%s%s", kinds, what->label != NULL ? what->label : "",
             threads);
    text_set(row->workload, sizeof row->workload, "%s", plan->load->name);
    text_set(row->mean, sizeof row->mean, "%s", plan->load->mean != NULL ? plan->load->mean : "");
    row->size = plan->size;
    row->target = plan->load->target != NULL ? plan->load->target(what, plan->size) : what->target;
}

static rh_status take_workload(char *item, void *context) {
    selection *chosen = context;
    const char *name = strsep(&item, ":");
    for (size_t i = 0; workloads[i].name != NULL; i++) {
        if (strcasecmp(name, workloads[i].name) != 0)
            continue;
        if (item != NULL && workloads[i].sizes == NULL)
            return rh_fail(RH_BAD_ARGUMENT, "'%s' takes no size", name);
        chosen->each[i].named = chosen->any_named = true;
        return item != NULL ? parse_sizes(item, &chosen->each[i].sizes) : RH_OK;
    }
    return rh_fail(RH_BAD_ARGUMENT, "there is no workload '%s'; --help lists them", name);
}

static bool case_is_chosen(const selection *chosen, const planned_row *plan) {
    result_row row;
    planned_row_describe(plan, &row);
    return (chosen->from == 0 || kind_set_has(chosen->from, plan->what->from)) &&
           (chosen->to == 0 || kind_set_has(chosen->to, plan->what->to)) &&
           (chosen->case_text == NULL || strcasestr(row.label, chosen->case_text) != NULL);
}

static void plan_workload(const selection *chosen, size_t index) {
    bench_options *options = chosen->options;
    const workload *load = &workloads[index];
    value_list sizes =
        chosen->each[index].sizes.count > 0 ? chosen->each[index].sizes : chosen->sizes;
    if (load->sizes == NULL)
        sizes = (value_list){.count = 1};
    else if (sizes.count == 0)
        (void)parse_sizes(options->quick ? load->quick_sizes : load->sizes, &sizes);
    for (planned_row plan = {load, load->cases, 0}; plan.what->measure != NULL; plan.what++) {
        for (size_t i = 0; i < sizes.count && case_is_chosen(chosen, &plan); i++) {
            plan.size = sizes.items[i];
            options->rows = command_grow(options->rows, options->row_count, sizeof plan);
            options->rows[options->row_count++] = plan;
        }
    }
}

static bool is_default(const bench_options *options, const workload *load) {
    if (options->baseline != NULL && strcmp(options->baseline, RUNTIME_LIBC) == 0)
        return load->mean != NULL && strcmp(load->mean, MEAN_MATRIX) == 0;
    return options->busy || options->cores > 0 ? load->under_pressure : !load->only_when_named;
}

static void finish(const selection *chosen, const struct argp_state *state) {
    bench_options *options = chosen->options;
    for (size_t i = 0; workloads[i].name != NULL; i++)
        if (chosen->any_named ? chosen->each[i].named : is_default(options, &workloads[i]))
            plan_workload(chosen, i);
    if (options->row_count == 0)
        argp_error(state, "no row matches all of --workloads, --kinds, --from, --to and --case");
    if (options->json_path != NULL && options->csv_path != NULL &&
        output_same_file(options->json_path, options->csv_path))
        argp_error(state, "--json and --csv name the same file");
    options->rows_chosen = chosen->any_named || kind_set_has(chosen->from | chosen->to, KIND_PEER);
    options->samples_named = options->samples > 0;
    if (!options->samples_named)
        options->samples = options->quick ? QUICK_SAMPLES : SAMPLES;
}

static rh_status take_count(const char *text, uint32_t most, uint32_t *count) {
    uint64_t number = 0;
    RH_TRY(parse_number(text, 1, most, &number));
    *count = (uint32_t)number;
    return RH_OK;
}

static rh_status take_timeout(const char *text, unsigned *timeout) {
    double seconds = 0;
    RH_TRY(parse_duration(text, &seconds));
    *timeout = (unsigned)ceil(seconds);
    return RH_OK;
}

static rh_status take_baseline(const char *text, bench_options *options) {
    if (strcasecmp(text, RUNTIME_CUDA) == 0)
        options->baseline = RUNTIME_CUDA;
    else if (strcasecmp(text, RUNTIME_LIBC) == 0)
        options->baseline = RUNTIME_LIBC;
    else if (strchr(text, '/') != NULL)
        options->baseline = text;
    else
        return rh_fail(RH_BAD_ARGUMENT, "'%s' is not 'cuda', 'libc' or a path with a '/' in it",
                       text);
    return RH_OK;
}

static rh_status take_value(selection *chosen, int key, const char *text) {
    bench_options *options = chosen->options;
    switch (key) {
    case 'w':
        return list_for_each(text, take_workload, chosen);
    case 's':
        return parse_sizes(text, &chosen->sizes);
    case 'k':
        RH_TRY(kind_set_parse(text, &chosen->from));
        return kind_set_parse(text, &chosen->to);
    case KEY_FROM:
        return kind_set_parse(text, &chosen->from);
    case KEY_TO:
        return kind_set_parse(text, &chosen->to);
    case 'n':
        return take_count(text, MAX_SAMPLES, &options->samples);
    case 'b':
        return take_baseline(text, options);
    case 'd':
        options->all_devices = strcasecmp(text, "all") == 0;
        return options->all_devices ? RH_OK : parse_numbers(text, &options->devices);
    case KEY_NUMA:
        return parse_numbers(text, &options->numa_nodes);
    case KEY_CORES:
        return take_count(text, TEAM_CAPACITY, &options->cores);
    case KEY_TIMEOUT:
        return take_timeout(text, &options->timeout_seconds);
    default:
        return RH_NOT_FOUND;
    }
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    selection *chosen = state->input;
    bench_options *options = chosen->options;
    switch (key) {
    case 'q':
        options->quick = true;
        return 0;
    case KEY_BUSY:
        options->busy = true;
        return 0;
    case KEY_DIRECT:
        options->direct = true;
        return 0;
    case KEY_CASE:
        chosen->case_text = text;
        return 0;
    case KEY_JSON:
        options->json_path = text;
        return 0;
    case KEY_CSV:
        options->csv_path = text;
        return 0;
    case ARGP_KEY_END:
        finish(chosen, state);
        return 0;
    default:
        return command_option_result(state, key, text, take_value(chosen, key, text));
    }
}

// Puts the list of workloads before the examples.
static char *extend_help(int key, const char *text, void *input) {
    (void)input;
    char *extended = NULL;
    size_t size = 0;
    FILE *out = key == ARGP_KEY_HELP_POST_DOC ? open_memstream(&extended, &size) : NULL;
    if (out == NULL)
        return text != NULL ? strdup(text) : NULL;
    fputs("Workloads:\n", out);
    for (const workload *load = workloads; load->name != NULL; load++)
        fprintf(out, "  %-14s%s%s\n", load->name, load->summary, load->under_pressure ? " *" : "");
    fprintf(
        out,
        "\nWith --cores or --busy, those marked * are the default; beside libc, the matrix is.\n%s",
        text);
    fclose(out);
    return extended;
}

void bench_options_parse(int argc, char **argv, bench_options *options) {
    static const struct argp parser = {.options = option_table,
                                       .parser = parse_option,
                                       .doc = documentation,
                                       .help_filter = extend_help};
    *options = (bench_options){.timeout_seconds = TIMEOUT_SECONDS};
    size_t count = 0;
    while (workloads[count].name != NULL)
        count++;
    selection chosen = {.options = options, .each = command_allocate(count, sizeof *chosen.each)};
    argp_parse(&parser, argc, argv, 0, NULL, &chosen);
    free(chosen.each);
}
