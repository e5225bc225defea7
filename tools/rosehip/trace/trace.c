// `rosehip trace`: runs a program with a log for the runtime to fill, and presents that log.
#include "base/clock.h"
#include "common/child.h"
#include "common/output.h"
#include "trace/chrome.h"
#include "trace/summary.h"

static const struct argp_option option_table[] = {
    {"output", 'o', "FILE", 0, "Write the trace here; without it, only the summary is printed", 0},
    {0},
};

static const char documentation[] =
    "Runs a HIP program, and records its calls by thread and its copies and kernels by stream, in "
    "the Chrome trace format that Perfetto opens. A summary on standard error names the costly "
    "habits.\v"
    "Examples:\n"
    "  rosehip trace -o trace.json -- ./saxpy\n"
    "\nExit status:\n"
    "  The program's own, or 128 plus the signal that ended it; 2 bad usage,\n"
    "  3 the trace could not be made, 126 or 127 the program could not be started";

static rh_status present(const rh_trace_log *log, uint64_t origin, const char *path) {
    if (log->record_count == 0) {
        fputs("rosehip trace: the program made no call to this release of rosehip\n", stderr);
    } else {
        summary_print_totals(log, stderr);
        summary_print_habits(log, stderr);
    }
    if (log->record_count > RH_TRACE_RECORDS)
        fprintf(stderr, "\nThe log was full: only the first %zu of %zu records are counted.\n",
                log_count(log), (size_t)log->record_count);
    if (path == NULL)
        return RH_OK;
    output out;
    RH_TRY(output_open(path, &out));
    chrome_write(log, origin, out.file);
    return output_commit(&out);
}

exit_code trace_main(int argc, char **argv) {
    const child_request asked = child_parse(argc, argv, option_table, documentation);
    const void *log = NULL;
    const rh_status status = child_prepare(&asked, RH_TRACE_VARIABLE, sizeof(rh_trace_log), &log);
    if (status != RH_OK)
        return command_report(status);
    const uint64_t origin = rh_now();
    exit_code code;
    if (!child_run(&asked, &code))
        return code;
    return command_report(present(log, origin, asked.output)) != EXIT_PASSED ? EXIT_CANNOT_RUN
                                                                             : code;
}
