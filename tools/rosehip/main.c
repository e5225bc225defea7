// The `rosehip` command: finds the subcommand, and hands it the rest of the arguments.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "common/command.h"
#include "common/interrupts.h"

const char *argp_program_version = "rosehip " RH_VERSION;

typedef struct {
    const char *name;
    exit_code (*run)(int argc, char **argv);
} subcommand;

static const subcommand subcommands[] = {
    {"info", info_main},     {"bench", bench_main},     {"verify", verify_main},
    {"report", report_main}, {"compare", compare_main}, {"trace", trace_main},
    {"check", check_main},   {"side", side_main}, // The child process of `bench`.
};

static const char documentation[] =
    "Describes, measures and qualifies the machines that HIP programs run on.\v"
    "Commands:\n"
    "  info      list the devices, and what will cost speed\n"
    "  bench     time copies, allocation, registration and launches\n"
    "  verify    soak the devices with checked copies\n"
    "  report    turn results into a page with plots\n"
    "  compare   find what changed between two results\n"
    "  trace     record what a program's calls, copies and kernels did\n"
    "  check     find a program's mistakes with memory and streams\n"
    "\n'rosehip COMMAND --help' describes each.\n"
    "\nExamples:\n"
    "  rosehip info\n"
    "  rosehip bench --quick\n"
    "\nExit status:\n"
    "  0 success, 1 a finding, 2 bad usage or input, 3 could not run,\n"
    "  130 interrupted";

typedef struct {
    const subcommand *command;
    int first_argument;
} invocation;

static error_t parse_option(int key, char *text, struct argp_state *state) {
    invocation *chosen = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr, ARGP_HELP_STD_HELP ^ ARGP_HELP_EXIT_OK ^ ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (size_t i = 0; i < RH_COUNT(subcommands); i++)
        if (strcmp(text, subcommands[i].name) == 0)
            chosen->command = &subcommands[i];
    if (chosen->command == NULL)
        argp_error(state, "there is no command '%s'", text);
    chosen->first_argument = state->next - 1;
    state->next = state->argc;
    return 0;
}

int main(int argc, char **argv) {
    static const struct argp parser = {
        .parser = parse_option, .args_doc = "COMMAND [ARGUMENT...]", .doc = documentation};
    argp_err_exit_status = EXIT_BAD_INPUT;
    // argp's own short form is -?. Further along, -h may be meant for a program that is being run.
    for (int i = 1; i < argc && i <= 2; i++)
        if (strcmp(argv[i], "-h") == 0)
            argv[i] = "--help";
    invocation chosen = {0};
    if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &chosen) != 0 || !chosen.command)
        return EXIT_BAD_INPUT;

    static char name[32];
    snprintf(name, sizeof name, "rosehip %s", chosen.command->name);
    program_invocation_short_name = argv[chosen.first_argument] = name;
    const exit_code code =
        chosen.command->run(argc - chosen.first_argument, argv + chosen.first_argument);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !interrupt_came())
        return (int)command_report(rh_fail(RH_SYSTEM_ERROR, "cannot write to standard output"));
    return (int)code;
}
