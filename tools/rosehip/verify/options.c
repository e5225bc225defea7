// Reads the command line of `verify`, and writes one that repeats a round.
#include "verify/options.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/settings.h"
#include "base/util.h"
#include "common/command.h"

#define DEFAULT_SECONDS 10
#define DEFAULT_THREADS 4
#define DEFAULT_LARGEST (32 * RH_MIB)
#define DEFAULT_KINDS \
    (1U << KIND_DEVICE | 1U << KIND_PAGEABLE | 1U << KIND_PINNED | 1U << KIND_REGISTERED)
#define MOST_THREADS 64

enum { KEY_SEED = 256, KEY_LARGEST, KEY_EXPECT, KEY_CPU, KEY_DIRECT };

static const struct argp_option option_table[] = {
    {"duration", 't', "TIME", 0, "How long to soak, as in 30s, 10m or 2h (default 10s)", 0},
    {"devices", 'd', "LIST", 0, "Such as 0,2-3 (default: all, at once)", 0},
    {"threads", 'j', "COUNT", 0, "Threads for each device (default 4)", 0},
    {"kinds", 'k', "LIST", 0, "Of device, pageable, pinned, registered (the default) and managed",
     0},
    {"max-size", KEY_LARGEST, "SIZE", 0, "The largest copy (default 32M)", 0},
    {"seed", KEY_SEED, "NUMBER", 0, "Decides every copy (default: a new one each time)", 0},
    {"expect-gpus", KEY_EXPECT, "COUNT", 0, "Fail unless this host shows exactly so many GPUs", 0},
    {"cpu", KEY_CPU, NULL, 0, "Test CPU devices, as ROSEHIP_DEVICES=cpu does", 0},
    {"direct", KEY_DIRECT, NULL, 0, "Turn the fast paths off, to test the copy engines alone", 0},
    {0},
};

static const char documentation[] =
    "Soaks devices with copies of random kinds, sizes, offsets and shapes from several threads, "
    "and checks every byte. A mismatch gives the address, the bits and a command that repeats the "
    "copy.\v"
    "A host with no GPU fails, unless a CPU device is asked for. Under mpirun, each rank takes one "
    "device of its host, and rank 0 merges the results.\n"
    "\nExamples:\n"
    "  rosehip verify --duration 10m --expect-gpus 8\n"
    "  mpirun -np 16 --map-by ppr:8:node --bind-to none rosehip verify\n"
    "\nExit status:\n"
    "  0 every device passed, 1 a device failed or is missing, 2 bad usage,\n"
    "  3 could not run, 130 interrupted";

static rh_status take_kinds(const char *text, kind_set *kinds) {
    RH_TRY(kind_set_parse(text, kinds));
    if (kind_set_has(*kinds, KIND_PEER))
        return rh_fail(RH_BAD_ARGUMENT, "only 'bench' copies to a peer");
    return RH_OK;
}

static rh_status take_option(verify_options *options, int key, const char *text) {
    switch (key) {
    case 't':
        return parse_duration(text, &options->seconds);
    case 'd':
        return strcasecmp(text, "all") == 0 ? RH_OK : parse_numbers(text, &options->devices);
    case 'j':
        return parse_number(text, 1, MOST_THREADS, &options->threads);
    case 'k':
        return take_kinds(text, &options->plan.kinds);
    case KEY_LARGEST:
        return parse_size(text, &options->plan.largest);
    case KEY_SEED:
        return parse_number(text, 0, UINT64_MAX, &options->seed);
    case KEY_EXPECT:
        return parse_number(text, 0, RH_MAX_DEVICES, &options->expected_gpus);
    case KEY_CPU:
        options->cpu = true;
        return RH_OK;
    case KEY_DIRECT:
        options->direct = true;
        return RH_OK;
    default:
        return RH_NOT_FOUND;
    }
}

static error_t parse_option(int key, char *text, struct argp_state *state) {
    return command_option_result(state, key, text, take_option(state->input, key, text));
}

void verify_options_parse(int argc, char **argv, verify_options *options) {
    static const struct argp parser = {
        .options = option_table, .parser = parse_option, .doc = documentation};
    *options = (verify_options){.plan.largest = DEFAULT_LARGEST,
                                .seconds = DEFAULT_SECONDS,
                                .seed = rh_now(),
                                .threads = DEFAULT_THREADS,
                                .expected_gpus = ANY_GPU_COUNT};
    argp_parse(&parser, argc, argv, 0, NULL, options);
    if (options->plan.kinds == 0)
        options->plan.kinds = DEFAULT_KINDS;
}

long_text verify_repeat_command(const verify_options *options, int device, uint64_t seed) {
    char kinds[64] = "";
    for (memory_kind kind = 0; kind < KIND_COUNT && options->plan.kinds != DEFAULT_KINDS; kind++)
        if (kind_set_has(options->plan.kinds, kind))
            snprintf(kinds + strlen(kinds), sizeof kinds - strlen(kinds), "%s%s",
                     kinds[0] == '\0' ? " --kinds " : ",", kind_name(kind));
    long_text out;
    snprintf(out.text, sizeof out.text,
             "rosehip verify --seed %" PRIu64 " --devices %d --threads 1 --max-size %s%s%s%s", seed,
             device, format_size(options->plan.largest).text, kinds, options->cpu ? " --cpu" : "",
             options->direct ? " --direct" : "");
    return out;
}
