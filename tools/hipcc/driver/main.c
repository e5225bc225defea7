// hipcc: compiles HIP into objects that hold their kernels for the CPU and for NVIDIA.
#include "driver/build.h"
#include "driver/clang.h"
#include "driver/response.h"
#include "support/process.h"

#include <hip/hip_version.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: hipcc [clang's options] FILE...\n"
    "\n"
    "Compiles HIP into one binary that runs on the CPU and on NVIDIA GPUs. Files that end in "
    ".hip,\n"
    ".cu, .cpp, .cc or .cxx are HIP; say -x c++ for plain C++.\n"
    "\n"
    "  -O0 ... -O3            The default is -O3, or -O0 with -g\n"
    "  -g                     Lets gdb step through kernels on the CPU\n"
    "  -fsanitize=LIST        address and undefined check kernels on the CPU too\n"
    "  -fgpu-rdc              Device code may use other files'; give it to the link as well\n"
    "  --offload-arch=NAME    Sets the warp size (64 for gfx9xx), the macros and the reported "
    "name\n"
    "  --cuda-device-only -S  Writes the PTX\n"
    "  -Rpass-missed=hipcc    Says which kernels are not vectorised for the CPU, and why\n"
    "  -v                     Shows each command\n"
    "\n"
    "example: hipcc -O2 saxpy.hip -o saxpy\n";

// Build systems read these lines, so they have ROCm's form.
static void print_versions(const options *chosen) {
    const char *version =
        text_format("%d.%d.%d", HIP_VERSION_MAJOR, HIP_VERSION_MINOR, HIP_VERSION_PATCH);
    if (chosen->version)
        printf("HIP version: %s-rosehip-" RH_VERSION "\n", version);
    if (process_verbose)
        fprintf(stderr, "Found HIP installation: %s, version %s\n", tree_path(""), version);
}

// Such as -print-search-dirs.
static void ask_clang(const options *chosen) {
    list command = clang_alone();
    list_extend(&command, &chosen->link_arguments);
    process_verbose = false;
    process_run(&command);
}

// Builds in a child, so that the temporary files go however the build ends.
static int build_and_clean_up(options *chosen) {
    sigset_t awaited;
    sigset_t earlier;
    sigemptyset(&awaited);
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < RH_COUNT(endings); i++)
        if (signal(endings[i], SIG_DFL) == SIG_IGN)
            signal(endings[i], SIG_IGN);
        else
            sigaddset(&awaited, endings[i]);
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &earlier);
    scratch_create();
    const pid_t child = process_fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &earlier, NULL);
        build(chosen);
        _exit(EXIT_SUCCESS);
    }
    int received = 0;
    siginfo_t ended = {0};
    while (sigwait(&awaited, &received) == 0 && received == SIGCHLD &&
           waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid == 0)
        continue; // It only stopped.
    if (received != SIGCHLD)
        process_cancel(child);
    scratch_remove();
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    if (received != SIGCHLD)
        raise(received);
    return process_wait(child) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int count, char **arguments) {
    list words = {0};
    for (int i = 1; i < count; i++)
        response_expand(arguments[i], &words);
    options chosen = options_parse(&words, text_starts(basename(arguments[0]), "clang"));
    if (chosen.help)
        return fputs(usage, stdout) < 0;
    print_versions(&chosen);
    if (chosen.has_inputs && !chosen.version)
        return build_and_clean_up(&chosen);
    ask_clang(&chosen);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments) {
    const int status = run(count, arguments);
    fflush(NULL);
    _exit(status); // LLVM's destructors only cost time.
}
