// Takes both sides through the rows, turn about.
#include "bench/session.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/host.h"
#include "base/settings.h"
#include "base/util.h"
#include "bench/conditions.h"
#include "bench/side.h"
#include "common/command.h"
#include "common/interrupts.h"
#include "common/machine.h"
#include "results/figures.h"
#include "results/table.h"

// Rows that keep what they allocate, or start a process for each sample, take no more than this
// unless --samples asks for it.
#define COSTLY_SAMPLES 3
#define BAR_WIDTH 30

typedef struct {
    const bench_options *options;
    side sides[SIDE_COUNT];
    side_index side_count;
    int device_count;
    bool live;
    result_run *run;
} session;

static side new_side(const bench_options *options, const char *library, int device) {
    side out = {.setup = {.device = device,
                          .quick = options->quick,
                          .timeout_seconds = options->timeout_seconds}};
    snprintf(out.setup.library, sizeof out.setup.library, "%s", library);
    return out;
}

static rh_status ask_once(side *fresh, side_request request, side_reply *reply) {
    const rh_status status = side_ask(fresh, request, reply);
    const rh_status finished = side_finish(fresh);
    return finished != RH_OK ? finished : status;
}

rh_status session_count_devices(const bench_options *options, int *count) {
    side probe = new_side(options, RUNTIME_OWN, 0);
    side_reply reply = {0};
    const rh_status status = ask_once(&probe, (side_request){0}, &reply);
    *count = reply.device_count;
    return status;
}

static void add_condition(result_run *run, const char *name, const char *value) {
    char *text = run->facts[FACT_CONDITIONS];
    const size_t used = strlen(text);
    text_set(text + used, FACT_BYTES - used, "%s%s%s%s", used > 0 ? ", " : "", name,
             *value != '\0' ? "=" : "", value);
}

static void note_machine(const bench_options *options, int numa_node, result_run *run) {
    const time_t now = time(NULL);
    struct tm utc;
    strftime(run->facts[FACT_DATE], FACT_BYTES, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    FACT_SET(run, SYSTEM, "%s", machine_system().text);
    FACT_SET(run, CPU, "%s", machine_cpu_name().text);
    FACT_SET(run, CPUS, "%u", rh_host_cpu_count());
    FACT_SET(run, HUGE_PAGES, "%s", machine_huge_pages().text);
    FACT_SET(run, ROSEHIP, RH_VERSION);
    if (options->quick)
        add_condition(run, "quick", "");
    if (options->busy)
        add_condition(run, "busy", "");
    char number[16];
    if (options->cores > 0 && snprintf(number, sizeof number, "%u", options->cores) > 0)
        add_condition(run, "cores", number);
    if (numa_node != ANY_NODE && snprintf(number, sizeof number, "%d", numa_node) > 0)
        add_condition(run, "numa", number);
    static const char *const variables[] = {"ROSEHIP_DIRECT", "HSA_USE_SVM"};
    for (size_t i = 0; i < RH_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value != NULL)
            add_condition(run, variables[i], value);
    }
}

static rh_status start_sides(session *self, int device, result_run *run) {
    side_reply reply;
    self->sides[SIDE_ROSEHIP] = new_side(self->options, RUNTIME_OWN, device);
    RH_TRY(side_ask(&self->sides[SIDE_ROSEHIP], (side_request){0}, &reply));
    self->device_count = reply.device_count;
    run_set_device(run, device, &reply.device);
    FACT_SET(run, RUNTIME, "%s", reply.runtime);
    if (self->options->baseline == NULL)
        return RH_OK;
    side *baseline = &self->sides[self->side_count++];
    *baseline = new_side(self->options, self->options->baseline, device);
    memcpy(baseline->setup.pci, reply.device.pci, sizeof reply.device.pci);
    const rh_status status = side_ask(baseline, (side_request){0}, &reply);
    if (status != RH_OK)
        return command_fail_in(status, "the baseline");
    FACT_SET(run, BASELINE, "%s", reply.runtime);
    run->has_targets = strcmp(self->options->baseline, RUNTIME_CUDA) == 0 &&
                       !self->options->direct && !rh_settings_get()->direct;
    const bool same = strcmp(reply.device.uuid, run->facts[FACT_UUID]) == 0;
    const char *uuid = same ? "" : reply.device.uuid;
    FACT_SET(run, BASELINE_DEVICE, "%s%s%s", same ? "the same device" : reply.device.name,
             *uuid != '\0' ? ", UUID " : "", uuid);
    return RH_OK;
}

static rh_status ask_new_process(const side *like, const planned_row *plan, side_request request,
                                 side_reply *reply) {
    side fresh = {.setup = like->setup, .pin_at_once = plan->what->pin_at_once};
    return ask_once(&fresh, request, reply);
}

static rh_status ask_for_samples(side *shared, const planned_row *plan, uint32_t samples,
                                 side_reply *reply) {
    side_request request = {.workload = (uint32_t)(plan->load - workloads),
                            .which_case = (uint32_t)(plan->what - plan->load->cases),
                            .size = plan->size,
                            .warm_ups = plan->load->isolation == PROCESS_SHARED,
                            .samples = samples};
    if (plan->load->isolation == PROCESS_SHARED && !plan->what->pin_at_once)
        return side_ask(shared, request, reply);
    if (plan->load->isolation != PROCESS_PER_SAMPLE)
        return ask_new_process(shared, plan, request, reply);
    request.samples = 1;
    RH_TRY(ask_new_process(shared, plan, request, reply)); // Warms the caches on disk.
    for (uint32_t i = 0; i < samples; i++) {
        side_reply one;
        RH_TRY(ask_new_process(shared, plan, request, &one));
        reply->seconds[i] = one.seconds[0];
    }
    return RH_OK;
}

static void measure_side(session *self, side_index index, const planned_row *plan,
                         result_row *row) {
    const bench_options *options = self->options;
    const bool costly = plan->load->isolation != PROCESS_SHARED && !options->samples_named;
    const uint32_t samples = costly ? COSTLY_SAMPLES : options->samples;
    side_reply reply;
    const rh_status status = ask_for_samples(&self->sides[index], plan, samples, &reply);
    outcome *result = &row->sides[index];
    if (status != RH_OK) {
        result->state = status == RH_NOT_SUPPORTED ? OUTCOME_SKIPPED : OUTCOME_FAILED;
        text_set(result->reason, sizeof result->reason, "%s", rh_failure_text());
        return;
    }
    *result = (outcome){.state = OUTCOME_MEASURED, .sample_count = samples};
    memcpy(result->seconds, reply.seconds, samples * sizeof reply.seconds[0]);
    outcome_sort(result);
    row->bytes = reply.bytes;
}

static double fitting_target(const session *self, const planned_row *plan, double target) {
    const bench_options *options = self->options;
    if (!self->run->has_targets)
        return 0;
    if (options->busy || options->cores > 0)
        return plan->load->under_pressure ? TARGET_LEVEL : 0;
    return target;
}

static void show_progress(const session *self, size_t done, const result_row *next) {
    if (!self->live || !isatty(STDERR_FILENO))
        return;
    fputs("\r\033[K", stderr);
    if (next == NULL)
        return;
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', BAR_WIDTH * done / self->options->row_count);
    fprintf(stderr, "[%-*s] %zu/%zu %.38s", BAR_WIDTH, bar, done, self->options->row_count,
            row_name(next).text);
}

static void measure_row(session *self, size_t index) {
    const planned_row *plan = &self->options->rows[index];
    const bool needs_peer = plan->what->from == KIND_PEER || plan->what->to == KIND_PEER;
    if (needs_peer && self->device_count < 2 && !self->options->rows_chosen)
        return;
    result_row row = {0};
    planned_row_describe(plan, &row);
    row.target = fitting_target(self, plan, row.target);
    show_progress(self, index, &row);
    // Who goes first alternates, so that neither always finds the machine as the other left it.
    for (size_t turn = 0; turn < self->side_count; turn++)
        measure_side(self, (side_index)((index + turn) % self->side_count), plan, &row);
    show_progress(self, index, NULL);
    if (!interrupt_came())
        *run_add_row(self->run) = row;
}

// A runtime that crashes or hangs at exit has failed too.
static void finish_sides(session *self) {
    for (side_index i = 0; i < self->side_count; i++) {
        if (side_finish(&self->sides[i]) == RH_OK)
            continue;
        run_add_failure(self->run, i, "exit", side_names[i], rh_failure_text());
        if (self->live)
            printf("%s FAILED at exit: %s\n", side_names[i], rh_failure_text());
    }
}

static void measure_rows(session *self) {
    const planned_row *rows = self->options->rows;
    const size_t count = self->options->row_count;
    size_t printed = 0;
    if (self->live)
        table_print_heading(self->run);
    for (size_t i = 0; i < count && !self->run->interrupted; i++) {
        measure_row(self, i);
        self->run->interrupted = interrupt_came();
        const bool last = i + 1 == count || rows[i + 1].load != rows[i].load;
        if (self->live && (last || self->run->interrupted) && printed < self->run->row_count) {
            table_print_workload(self->run, printed);
            printed = self->run->row_count;
        }
    }
    finish_sides(self);
    if (self->live)
        table_print_summary(self->run);
}

rh_status session_run(const bench_options *options, int device, int numa_node, bool live,
                      results *all) {
    session self = {.options = options, .side_count = 1, .live = live};
    result_run described = {0};
    rh_status status = conditions_apply((conditions){numa_node, options->cores, options->busy});
    if (status == RH_OK)
        status = start_sides(&self, device, &described);
    if (status == RH_OK) {
        note_machine(options, numa_node, &described);
        self.run = results_add_run(all);
        *self.run = described;
        measure_rows(&self);
    }
    for (side_index i = 0; i < SIDE_COUNT; i++) // Where one of them did not start.
        (void)side_finish(&self.sides[i]);
    conditions_lift();
    return status;
}
