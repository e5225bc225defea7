// rocm_agent_enumerator: prints each device's architecture, which builds ask for.
#include <hsa/hsa.h>

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define USAGE_ERROR 2

static const char usage[] =
    "usage: rocm_agent_enumerator [-t GPU|CPU|ALL] [-name]\n"
    "Prints a line for each HIP device, with the architecture to build for. With -t CPU or ALL,\n"
    "the host is listed as gfx000.\n"
    "Example: hipcc --offload-arch=\"$(rocm_agent_enumerator | head -n 1)\" program.hip\n";

typedef struct {
    bool cpus, gpus;
} selection;

static hsa_status_t print_agent(hsa_agent_t agent, void *data) {
    const selection *wanted = data;
    hsa_device_type_t type;
    char name[64] = "gfx000";
    hsa_status_t status = hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
    if (status != HSA_STATUS_SUCCESS ||
        !(type == HSA_DEVICE_TYPE_GPU ? wanted->gpus : wanted->cpus))
        return status;
    if (type == HSA_DEVICE_TYPE_GPU)
        status = hsa_agent_get_info(agent, HSA_AGENT_INFO_NAME, name);
    puts(name);
    return status;
}

static _Noreturn void leave_with_usage(int status) {
    fputs(usage, status == EXIT_SUCCESS ? stdout : stderr);
    exit(status);
}

static selection read_options(int count, char **arguments) {
    // ROCm's -name adds an architecture's features, and these have none.
    static const struct option options[] = {
        {"name", no_argument, NULL, 'n'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *type = "GPU";
    for (int option; (option = getopt_long_only(count, arguments, "t:h", options, NULL)) != -1;) {
        if (option == 't')
            type = optarg;
        else if (option != 'n')
            leave_with_usage(option == 'h' ? EXIT_SUCCESS : USAGE_ERROR);
    }
    const bool all = strcasecmp(type, "ALL") == 0;
    const selection wanted = {all || strcasecmp(type, "CPU") == 0,
                              all || strcasecmp(type, "GPU") == 0};
    if (optind < count || !(wanted.cpus || wanted.gpus)) {
        fprintf(stderr, "rocm_agent_enumerator: \"%s\" is not understood\n",
                optind < count ? arguments[optind] : type);
        leave_with_usage(USAGE_ERROR);
    }
    return wanted;
}

int main(int count, char **arguments) {
    selection wanted = read_options(count, arguments);
    setenv("ROSEHIP_LOG", "error", 0); // The runtime then says why it failed.
    if (hsa_init() != HSA_STATUS_SUCCESS ||
        hsa_iterate_agents(print_agent, &wanted) != HSA_STATUS_SUCCESS)
        return EXIT_FAILURE;
    return hsa_shut_down() == HSA_STATUS_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
