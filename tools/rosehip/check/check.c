// `rosehip check`: runs a program with the runtime's checker on, and explains what it found.
#include <stdlib.h>

#include "check/findings.h"
#include "common/child.h"
#include "common/output.h"

#define FORMAT_VERSION 1

// The checker poisons memory that the runtime itself copies, and goes on after a finding. NVIDIA's
// driver needs the addresses that the sanitizer would reserve.
#define SANITIZER_OPTIONS                                                           \
    "replace_intrin=0:halt_on_error=0:suppress_equal_pcs=0:allow_user_poisoning=1:" \
    "protect_shadow_gap=0"

static const struct argp_option option_table[] = {
    {"output", 'o', "FILE", 0, "Also write the findings here, as JSON", 0},
    {0},
};

static const char documentation[] =
    "Runs a HIP program, and explains its mistakes on standard error: accesses out of bounds, to "
    "freed memory or to the other side's memory, missing waits, races between streams, downloads "
    "of what nothing wrote, bad frees and leaks. In a program built with hipcc -g "
    "-fsanitize=address it sees the host's accesses, and on a CPU device the kernels' too. In any "
    "other it reports what the calls reveal.\v"
    "Examples:\n"
    "  hipcc -g -fsanitize=address saxpy.hip -o saxpy\n"
    "  ROSEHIP_DEVICES=cpu rosehip check -o findings.json -- ./saxpy\n"
    "\nExit status:\n"
    "  1 a finding; with none, the program's own, or 128 plus the signal that\n"
    "  ended it; 2 bad usage, 3 the program could not be checked,\n"
    "  126 or 127 it could not be started";

// Later options win. LeakSanitizer is off unless asked for, since drivers leak by design.
static rh_status set_sanitizer_options(void) {
    const char *own = getenv("ASAN_OPTIONS");
    char *all = NULL;
    if (asprintf(&all, "detect_leaks=0:%s:" SANITIZER_OPTIONS, own != NULL ? own : "") < 0)
        return rh_out_of_records();
    setenv("ASAN_OPTIONS", all, 1);
    free(all);
    return RH_OK;
}

static bool checked_host(const rh_check_log *log) {
    return log->watched_processes == log->processes;
}

static void print_summary(const rh_check_log *log, size_t count, const line_table *lines) {
    if (count == 0)
        fputs("rosehip check: no mistakes found\n", stderr);
    else
        fprintf(stderr, "\nrosehip check: %zu mistake%s found\n", count, count == 1 ? "" : "s");
    if (log->finding_count > RH_CHECK_FINDINGS)
        fputs("The log was full, so there may be more.\n", stderr);
    if (!checked_host(log))
        fputs("Only calls were checked. To check accesses too, build with "
              "hipcc -g -fsanitize=address.\n",
              stderr);
    else if (log->kernels_unwatched)
        fputs("Some kernels were not checked. They need hipcc -g -fsanitize=address, and "
              "ROSEHIP_DEVICES=cpu.\n",
              stderr);
    if (lines->unresolved)
        fputs("Source lines need " SYMBOLIZER ", which Debian has in llvm-19.\n", stderr);
}

static rh_status save(const rh_check_log *log, json_t *findings, exit_code code, const char *path) {
    output out;
    RH_TRY(output_open(path, &out));
    json_t *root = json_pack(
        "{s:s, s:i, s:i, s:b, s:b, s:b, s:O}", "format", "rosehip-check", "version", FORMAT_VERSION,
        "exit_status", (int)code, "host_checked", checked_host(log), "kernels_checked",
        !log->kernels_unwatched, "complete",
        log->finding_count <= RH_CHECK_FINDINGS && !log->out_of_memory, "findings", findings);
    json_dumpf(root, out.file, JSON_INDENT(1));
    json_decref(root);
    fputc('\n', out.file);
    return output_commit(&out);
}

static exit_code present(const rh_check_log *log, exit_code code, const char *path) {
    line_table lines = {.binaries = json_object()};
    json_t *findings = findings_collect(log, &lines);
    const size_t count = json_array_size(findings);
    findings_print(findings, stderr);
    print_summary(log, count, &lines);
    rh_status status = path != NULL ? save(log, findings, code, path) : RH_OK;
    json_decref(findings);
    json_decref(lines.binaries);
    if (status == RH_OK && log->out_of_memory)
        status = rh_fail(RH_NO_MEMORY, "the checker ran out of memory, and ended the program");
    if (command_report(status) != EXIT_PASSED)
        return EXIT_CANNOT_RUN;
    return count > 0 ? EXIT_FINDING : code;
}

exit_code check_main(int argc, char **argv) {
    const child_request asked = child_parse(argc, argv, option_table, documentation);
    const void *shared = NULL;
    rh_status status = child_prepare(&asked, RH_CHECK_VARIABLE, sizeof(rh_check_log), &shared);
    if (status != RH_OK || (status = set_sanitizer_options()) != RH_OK)
        return command_report(status);
    exit_code code;
    if (!child_run(&asked, &code))
        return code;
    const rh_check_log *log = shared;
    if (log->processes > 0)
        return present(log, code, asked.output);
    command_report(rh_fail(RH_NOT_FOUND,
                           "%s did not load this release of rosehip, so nothing was checked",
                           asked.program[0]));
    return code != EXIT_PASSED ? code : EXIT_CANNOT_RUN;
}
