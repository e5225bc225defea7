// The child's end of a side: loads one runtime, and answers the parent's requests.
#include <gnu/libc-version.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/side.h"
#include "common/command.h"
#include "workloads/timing.h"

// A driver may take this long to start or to end, whatever a sample is allowed.
#define START_SECONDS 30

static int device;

static rh_status open_once(const side_setup *setup) {
    if (runtime.path != NULL)
        return RH_OK;
    timing_process_start = seconds_now();
    RH_TRY(runtime_open(setup->library));
    // Runtimes number their devices differently, and each hides them by a variable of its own.
    if (setup->pci[0] == '\0' || CALL(DeviceGetByPCIBusId, (&device, setup->pci)) != RH_OK)
        device = setup->device;
    return runtime.is_libc ? RH_OK : device_select(device);
}

static rh_status describe(side_reply *reply) {
    if (runtime.is_libc) {
        text_set(reply->runtime, sizeof reply->runtime, "glibc %s", gnu_get_libc_version());
        text_set(reply->device.name, sizeof reply->device.name, "the host");
        return RH_OK;
    }
    int version = 0;
    int driver = 0;
    TRY_CALL(RuntimeGetVersion, (&version));
    TRY_CALL(DriverGetVersion, (&driver));
    text_set(reply->runtime, sizeof reply->runtime, "%s (version %d, driver %d)", runtime.path,
             version, driver);
    TRY_CALL(GetDeviceCount, (&reply->device_count));
    return device_identify(device, &reply->device);
}

static rh_status measure(const side_request *request, side_reply *reply) {
    const bench_case *what = &workloads[request->workload].cases[request->which_case];
    trial run = {.what = what,
                 .size = request->size,
                 .threads = what->threaded ? MANY_THREADS : 1,
                 .device = device,
                 .quick = request->setup.quick};
    uint64_t random = request->size + request->which_case;
    for (uint32_t i = 0; i < request->warm_ups + request->samples; i++) {
        alarm(request->setup.timeout_seconds);
        run.seed = random_next(&random);
        sample taken = {0};
        RH_TRY(what->measure(&run, &taken));
        if (i >= request->warm_ups)
            reply->seconds[i - request->warm_ups] = taken.seconds;
        reply->bytes = taken.bytes;
    }
    return RH_OK;
}

static rh_status answer(const side_request *request, side_reply *reply) {
    alarm(request->setup.timeout_seconds + START_SECONDS);
    RH_TRY(open_once(&request->setup));
    return request->samples == 0 ? describe(reply) : measure(request, reply);
}

exit_code side_main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        setenv("HSA_USE_SVM", "0", 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL); // A stopped process would never notice its parent's death.
    // In a group of its own, it gets no interrupt from a terminal. Nor does it get the hang-up that
    // Linux sends to a job with a stopped process when its shell exits.
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN); // It may still write messages there.
    side_request request = {0};
    while (recv(SIDE_SOCKET, &request, sizeof request, 0) == sizeof request) {
        side_reply reply = {0};
        reply.status = answer(&request, &reply);
        snprintf(reply.failure, sizeof reply.failure, "%s", rh_failure_text());
        alarm(0);
        send(SIDE_SOCKET, &reply, sizeof reply, MSG_NOSIGNAL);
    }
    alarm(request.setup.timeout_seconds + START_SECONDS); // A runtime can hang at exit too.
    return EXIT_PASSED;
}
