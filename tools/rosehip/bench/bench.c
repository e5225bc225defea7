// `rosehip bench`: runs a session for each device and node, and saves what they measured.
#include <stdlib.h>

#include "base/util.h"
#include "bench/conditions.h"
#include "bench/session.h"
#include "common/command.h"
#include "common/interrupts.h"
#include "common/output.h"
#include "ranks/ranks.h"
#include "results/csv.h"
#include "results/fleet.h"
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
    if (options->all_devices || (options->devices.count == 0 && ranks.count > 1))
        RH_TRY(session_count_devices(options, &count));
    if (options->all_devices || options->devices.count == 0)
        options->devices = list_of_first((size_t)count);
    return ranks_pick_device(&options->devices);
}

static rh_status run_sessions(bench_options *options, results *all) {
    RH_TRY(choose_devices(options));
    const value_list *nodes = &options->numa_nodes;
    const size_t per_device = rh_max(nodes->count, 1);
    const bool live = ranks.rank == 0;
    for (size_t i = 0; i < options->devices.count * per_device && !interrupt_came(); i++) {
        if (i > 0 && live)
            putchar('\n');
        RH_TRY(session_run(options, (int)options->devices.items[i / per_device],
                           nodes->count > 0 ? (int)nodes->items[i % per_device] : ANY_NODE, live,
                           all));
    }
    return RH_OK;
}

static exit_code present(const bench_options *options, const results *all) {
    if (all->run_count > 1) {
        putchar('\n');
        fleet_print_failures(all);
        fleet_print_outliers(all);
    }
    const exit_code code = command_report(save(all, options->json_path, results_write_json));
    return command_worse(code, command_report(save(all, options->csv_path, results_write_csv)));
}

static exit_code run_bench(bench_options *options) {
    results all = {0};
    const rh_status status = run_sessions(options, &all);
    exit_code code = EXIT_PASSED;
    if (status != RH_OK && ranks.count > 1)
        ranks_add_failure(&all, "bench", rh_failure_text());
    else
        code = command_report(status);
    code = command_worse(code, command_report(ranks_gather(&all)));
    if (ranks.rank == 0)
        code = command_worse(code, present(options, &all));
    code = command_worse(code, results_have_failure(&all) ? EXIT_FINDING : EXIT_PASSED);
    results_finish(&all);
    return interrupt_came() ? EXIT_INTERRUPTED : code;
}

static rh_status prepare(const bench_options *options) {
    RH_TRY(ranks_start());
    if (ranks.rank == 0 && options->json_path != NULL)
        RH_TRY(output_check(options->json_path));
    if (ranks.rank == 0 && options->csv_path != NULL)
        RH_TRY(output_check(options->csv_path));
    if (options->direct)
        setenv("ROSEHIP_DIRECT", "1", 1);
    interrupts_catch();
    return RH_OK;
}

exit_code bench_main(int argc, char **argv) {
    bench_options options;
    bench_options_parse(argc, argv, &options);
    // A rank that leaves here without ranks_finish makes mpirun end the job, as it should.
    exit_code code = command_report(prepare(&options));
    if (code == EXIT_PASSED) {
        code = run_bench(&options);
        ranks_finish();
    }
    free(options.rows);
    return code;
}
