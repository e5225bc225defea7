// usage: mistakes NAME
// Makes the named mistake in a kernel, and prints the error that comes of it.
#include "expect.h"

#include <cassert>
#include <csignal>
#include <cstring>
#include <unistd.h>

enum Mistake {
    none,
    wild,
    assertion,
    trap,
    recursion,
    past_output,
    past_shared,
    past_variable,
    overflow,
    host_fault,
    freed,
    late_handler,
    chained_handler,
    mistakes
};
static const char *const names[] = {"none",           "wild",        "assertion",   "trap",
                                    "recursion",      "past_output", "past_shared", "past_variable",
                                    "overflow",       "host_fault",  "freed",       "late_handler",
                                    "chained_handler"};

__device__ int table[4];

static __device__ int descend(volatile int *above) {
    volatile int here[16] = {*above};
    return *above == 0 ? descend(here) + here[1] : 0;
}

__global__ void recurse(int *out) {
    *out = descend(out);
}

__global__ void reduce(int *out, Mistake mistake, int largest) {
    __shared__ int cells[64];
    const unsigned t = threadIdx.x;
    cells[t + (mistake == past_shared)] = 1; // past_shared
    for (unsigned step = 32; step > 0; step /= 2) {
        __syncthreads();
        if (t < step)
            cells[t] += cells[t + step];
    }
    const int doubled = static_cast<int>(t) * 2;
    assert(mistake != assertion || t != 3); // assertion
    if (mistake == trap && t == 40)
        __builtin_trap();
    if (mistake == wild)
        reinterpret_cast<int *>(64)[t] = doubled;
    if (t != 0)
        return;
    table[mistake == past_variable ? largest % 5 + 2 : 0] = 1;      // past_variable
    const int sum = cells[0] + (mistake == overflow ? largest : 0); // overflow
    out[blockIdx.x + (mistake == past_output)] = sum;               // past_output
}

static void report_host_fault(int) {
    _exit(write(STDOUT_FILENO, "own handler\n", 12) < 0);
}

static struct sigaction replaced;

static void pass_fault_on(int number, siginfo_t *info, void *context) {
    if (write(STDOUT_FILENO, "passed to ", 10) > 0)
        replaced.sa_sigaction(number, info, context);
}

// The program's handlers go in after a launch. They get the host's faults, and no kernel's.
static void install_late_handler(int *out, bool chains) {
    reduce<<<4, 64>>>(out, none, 0);
    OK(hipDeviceSynchronize());
    struct sigaction action = {};
    action.sa_sigaction = pass_fault_on;
    action.sa_flags = SA_SIGINFO;
    for (int test = 0; test < 20; test++) { // As a test framework does.
        sigaction(SIGSEGV, &action, &replaced);
        reduce<<<4, 64>>>(out, none, 0);
        OK(hipDeviceSynchronize());
        sigaction(SIGSEGV, &replaced, nullptr);
    }
    if (chains)
        sigaction(SIGSEGV, &action, &replaced);
    else
        signal(SIGSEGV, report_host_fault);
}

int main(int, char **arguments) {
    int mistake = 0;
    while (strcmp(arguments[1], names[mistake]) != 0)
        EXPECT(++mistake < mistakes);
    const bool faults_on_host = mistake == host_fault || mistake == chained_handler;
    if (faults_on_host)
        signal(SIGSEGV, report_host_fault);
    int *out = nullptr;
    OK(hipMalloc(&out, 4 * sizeof(int)));
    OK(hipMemset(out, 0, sizeof(int)));
    if (mistake == freed)
        OK(hipFree(out));
    if (mistake >= late_handler)
        install_late_handler(out, mistake == chained_handler);
    if (mistake == late_handler)
        mistake = wild;
    if (mistake == recursion)
        recurse<<<1, 1>>>(out);
    else
        reduce<<<4, 64>>>(out, static_cast<Mistake>(mistake), 0x7FFFFFFF);
    int sum = 0;
    const hipError_t error = hipMemcpy(&sum, out + 3, sizeof sum, hipMemcpyDeviceToHost);
    if (faults_on_host)
        *reinterpret_cast<volatile int *>(64) = 0;
    printf("%s %d\n", hipGetErrorName(error), sum);
    (void)hipDeviceSynchronize();
    (void)hipFree(out);
}
