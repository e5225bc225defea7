// `rosehip verify`: checks that the expected devices are there, and soaks them all at once.
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/settings.h"
#include "common/command.h"
#include "common/device.h"
#include "common/interrupts.h"
#include "common/machine.h"
#include "common/pattern.h"
#include "common/team.h"
#include "ranks/ranks.h"
#include "results/figures.h"
#include "results/fleet.h"
#include "verify/options.h"

#define WORKLOAD "verify"
// A device that takes this much longer than the soak should last has hung.
#define PATIENCE_SECONDS 120

typedef struct {
    int ordinal;
    atomic_bool failed;
    outcome *result; // Its reason belongs to the thread that first sets `failed`.
    atomic_uint busy_threads;
    long_text name;
} tested_device;

typedef struct {
    const verify_options *options;
    tested_device *devices;
    soak *threads; // Those of the first device come first.
    double end;
} campaign;

static const campaign *_Atomic running; // For the signal handler.

static void note_failure(const campaign *all, tested_device *device, rh_status status,
                         uint64_t seed) {
    if (atomic_exchange(&device->failed, true))
        return;
    device->result->state = OUTCOME_FAILED;
    text_set(device->result->reason, sizeof device->result->reason, "%s%s%s", rh_failure_text(),
             status == RH_WRONG_BYTES ? "; to repeat it: " : "; in the first copy of: ",
             verify_repeat_command(all->options, device->ordinal, seed).text);
}

// One device's failure stops its own threads, and no others.
static rh_status run_thread(void *context, uint32_t index) {
    const campaign *all = context;
    tested_device *device = &all->devices[index / all->options->threads];
    soak *self = &all->threads[index];
    device->busy_threads++;
    rh_status status = CALL(SetDevice, (device->ordinal));
    while (status == RH_OK && !device->failed && !interrupt_came() &&
           (self->rounds == 0 || seconds_now() < all->end))
        status = soak_round(self);
    if (status != RH_OK)
        note_failure(all, device, status, self->seed);
    if ((status = soak_finish(self)) != RH_OK)
        note_failure(all, device, status, self->seed);
    device->busy_threads--;
    return RH_OK;
}

// A run's one row has the bytes that were checked, and each thread's time for a GB of copies.
static void note_totals(const soak *threads, size_t count, result_row *row) {
    outcome *result = &row->sides[SIDE_ROSEHIP];
    for (const soak *self = threads; self != threads + count; self++) {
        row->bytes += self->bytes;
        if (self->bytes > 0)
            result->seconds[result->sample_count++] =
                self->copy_seconds * 1e9 / (double)self->bytes;
    }
    outcome_sort(result);
    if (result->state == OUTCOME_ABSENT)
        result->state = result->sample_count > 0 ? OUTCOME_MEASURED : OUTCOME_SKIPPED;
}

static rh_status add_device(int ordinal, results *out, tested_device *device) {
    device_identity identity;
    RH_TRY(device_select(ordinal));
    RH_TRY(device_identify(ordinal, &identity));
    result_run *run = results_add_run(out);
    run_set_device(run, ordinal, &identity);
    result_row *row = run_add_row(run);
    text_set(row->workload, sizeof row->workload, WORKLOAD);
    text_set(row->label, sizeof row->label, "soak");
    *device = (tested_device){
        .ordinal = ordinal, .result = &row->sides[SIDE_ROSEHIP], .name = run_name(run)};
    return RH_OK;
}

static rh_status soak_devices(const verify_options *options, results *out) {
    const size_t count = options->devices.count;
    const size_t threads = count * options->threads;
    if (memory_check_room(threads * soak_footprint(&options->plan)) != RH_OK)
        return command_fail_in(RH_NO_MEMORY, "lower --max-size or --threads");
    campaign all = {.options = options,
                    .devices = command_allocate(count, sizeof *all.devices),
                    .threads = command_allocate(threads, sizeof *all.threads)};
    rh_status status = RH_OK;
    for (size_t i = 0; i < count && status == RH_OK; i++)
        status = add_device((int)options->devices.items[i], out, &all.devices[i]);
    // Every device gets the same copies, so that their speeds can be compared.
    for (size_t i = 0; i < threads; i++)
        all.threads[i] =
            (soak){.plan = &options->plan, .seed = options->seed + i % options->threads};
    all.end = seconds_now() + options->seconds;
    running = &all;
    if (status == RH_OK)
        status = team_run((uint32_t)threads, NULL, run_thread, &all, NULL);
    running = NULL;
    for (size_t i = 0; i < count && status == RH_OK; i++)
        note_totals(&all.threads[i * options->threads], options->threads, out->runs[i].rows);
    if (status != RH_OK)
        results_finish(out);
    free(all.threads);
    free(all.devices);
    return status;
}

// A host that has lost a GPU is RH_NO_DEVICE.
static rh_status find_devices(verify_options *options) {
    RH_TRY(runtime_open(RUNTIME_OWN));
    int count = 0;
    if (CALL(GetDeviceCount, (&count)) != RH_OK)
        return rh_settings_get()->problem[0] != '\0'
                   ? rh_fail(RH_BAD_ARGUMENT, "%s", rh_settings_get()->problem)
                   : command_fail_in(RH_NO_DEVICE, "the runtime has no device");
    device_identity first;
    RH_TRY(device_identify(0, &first));
    const uint64_t gpus = device_is_gpu(&first) ? (uint64_t)count : 0;
    if (options->expected_gpus != ANY_GPU_COUNT && gpus != options->expected_gpus)
        return rh_fail(RH_NO_DEVICE,
                       "GPUs: %" PRIu64 " expected, %" PRIu64 " found; see 'rosehip "
                       "info'",
                       options->expected_gpus, gpus);
    if (gpus == 0 && rh_settings_get()->devices != RH_DEVICES_CPU)
        return rh_fail(RH_NO_DEVICE, "there is no GPU; 'rosehip info' says why, and --cpu tests a "
                                     "CPU device instead");
    if (options->devices.count == 0)
        options->devices = list_of_first((size_t)count);
    return ranks_pick_device(&options->devices);
}

static void say(const char *text) {
    (void)!write(STDOUT_FILENO, text, strlen(text));
}

static void give_up(int signal) {
    (void)signal;
    const campaign *all = running;
    if (all == NULL)
        say("FAILED: the runtime did not start in time\n");
    for (size_t i = 0; all != NULL && i < all->options->devices.count; i++) {
        const tested_device *device = &all->devices[i];
        if (device->busy_threads == 0 && !device->failed)
            continue;
        say("FAILED ");
        say(device->name.text);
        say(": ");
        say(device->failed ? device->result->reason : "it has stopped answering");
        say("\n");
    }
    _exit(EXIT_FINDING);
}

static rh_status test_host(verify_options *options, results *out) {
    const char *devices = getenv("ROSEHIP_DEVICES");
    if (options->cpu && (devices == NULL || strcasestr(devices, "cpu") == NULL))
        setenv("ROSEHIP_DEVICES", "cpu", 1);
    if (options->direct)
        setenv("ROSEHIP_DIRECT", "1", 1);
    signal(SIGALRM, give_up);
    alarm((unsigned)ceil(options->seconds) + PATIENCE_SECONDS);
    rh_status status = find_devices(options);
    if (status == RH_OK)
        status = soak_devices(options, out);
    alarm(0);
    if (status == RH_OK || (ranks.count == 1 && status != RH_NO_DEVICE))
        return status;
    ranks_add_failure(out, WORKLOAD, rh_failure_text());
    return RH_OK;
}

static void print_results(const results *all) {
    FOR_EACH_RUN (run, all)
        if (run->rows->sides[SIDE_ROSEHIP].state == OUTCOME_MEASURED)
            printf("%s %s (%s): %s GB checked\n", interrupt_came() ? "Interrupted" : "Passed",
                   run_name(run).text, run->facts[FACT_DEVICE_NAME],
                   format_figure((double)run->rows->bytes * 1e-9).text);
    fleet_print_failures(all);
    fleet_print_outliers(all);
}

exit_code verify_main(int argc, char **argv) {
    verify_options options;
    verify_options_parse(argc, argv, &options);
    const rh_status started = ranks_start();
    if (started != RH_OK)
        return command_report(started);
    interrupts_catch();
    if (ranks.rank == 0)
        printf("Soaking for %g s, with seed %" PRIu64 ".\n", options.seconds, options.seed);
    fflush(stdout);
    results all = {0};
    exit_code code = command_report(test_host(&options, &all));
    code = command_worse(code, command_report(ranks_gather(&all)));
    if (ranks.rank == 0)
        print_results(&all);
    if (results_have_failure(&all))
        code = EXIT_FINDING;
    else if (interrupt_came())
        code = EXIT_INTERRUPTED;
    results_finish(&all);
    ranks_finish();
    return code;
}
