// `rosehip bench`: runs a session for each device and node, and saves what they measured.
#include <stdlib.h>

#include "base/util.h"
#include "bench/conditions.h"
#include "bench/session.h"
#include "common/command.h"
#include "common/output.h"
#include "results/csv.h"
#include "results/json.h"

static rh_status save(const results *all, const char *path,
                      void write_format(const results *, FILE *)) {
    if (path == NULL || all->run_count == 0)
        return RH_OK;
    output out;
    RH_TRY(output_open(path, &out));
    write_format(all, out.file);
    return output_commit(&out);
}

static rh_status choose_devices(bench_options *options) {
    int count = 1;
    if (options->all_devices)
        RH_TRY(session_count_devices(options, &count));
    else if (options->devices.count > 0)
        return RH_OK;
    options->devices.count = rh_min((size_t)count, LIST_CAPACITY);
    for (size_t i = 0; i < options->devices.count; i++)
        options->devices.items[i] = i;
    return RH_OK;
}

static rh_status run_sessions(bench_options *options, results *all) {
    if (options->json_path != NULL)
        RH_TRY(output_check(options->json_path));
    if (options->csv_path != NULL)
        RH_TRY(output_check(options->csv_path));
    RH_TRY(choose_devices(options));
    const value_list *nodes = &options->numa_nodes;
    const size_t per_device = rh_max(nodes->count, 1);
    for (size_t i = 0; i < options->devices.count * per_device && !command_interrupted(); i++) {
        if (i > 0)
            putchar('\n');
        RH_TRY(session_run(options, (int)options->devices.items[i / per_device],
                           nodes->count > 0 ? (int)nodes->items[i % per_device] : ANY_NODE, true,
                           all));
    }
    return RH_OK;
}

exit_code bench_main(int argc, char **argv) {
    bench_options options;
    bench_options_parse(argc, argv, &options);
    if (options.direct)
        setenv("ROSEHIP_DIRECT", "1", 1);
    command_catch_signals();
    results all = {0};
    exit_code code = command_report(run_sessions(&options, &all));
    code = command_worse(code, command_report(save(&all, options.json_path, results_write_json)));
    code = command_worse(code, command_report(save(&all, options.csv_path, results_write_csv)));
    code = command_worse(code, results_have_failure(&all) ? EXIT_FINDING : EXIT_PASSED);
    results_finish(&all);
    free(options.rows);
    return command_interrupted() ? EXIT_INTERRUPTED : code;
}
