// An IPC handle may hold any bytes. Each input damages a good one, from a child of this program,
// and whatever then opens must be memory that can be read from end to end.
#include "fuzz/fuzz.h"

#include <hip/hip_runtime_api.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <unistd.h>

// A handle starts with its process's number, which is left alone: other processes are not ours.
#define PROCESS_BYTES 4

static struct {
    hipIpcMemHandle_t memory;
    hipIpcEventHandle_t event;
} good;

static _Noreturn void export_and_linger(int pipe_end) {
    void *block;
    hipEvent_t event;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    FUZZ_CHECK(hipMalloc(&block, 5000) == hipSuccess);
    FUZZ_CHECK(hipIpcGetMemHandle(&good.memory, block) == hipSuccess);
    FUZZ_CHECK(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming) ==
               hipSuccess);
    FUZZ_CHECK(hipIpcGetEventHandle(&good.event, event) == hipSuccess);
    FUZZ_CHECK(write(pipe_end, &good, sizeof good) == sizeof good);
    for (;;)
        pause();
}

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    (void)count, (void)arguments;
    int ends[2];
    FUZZ_CHECK(pipe(ends) == 0);
    if (fork() == 0)
        export_and_linger(ends[1]);
    close(ends[1]);
    FUZZ_CHECK(read(ends[0], &good, sizeof good) == sizeof good);
    return 0;
}

static void try_memory(hipIpcMemHandle_t handle, bool intact) {
    void *pointer;
    void *base;
    size_t size;
    char byte;
    if (hipIpcOpenMemHandle(&pointer, handle, hipIpcMemLazyEnablePeerAccess) != hipSuccess) {
        FUZZ_CHECK(!intact);
        return;
    }
    FUZZ_CHECK(hipMemGetAddressRange(&base, &size, pointer) == hipSuccess);
    FUZZ_CHECK(hipMemcpy(&byte, base, 1, hipMemcpyDeviceToHost) == hipSuccess);
    FUZZ_CHECK(hipMemcpy(&byte, (char *)base + size - 1, 1, hipMemcpyDeviceToHost) == hipSuccess);
    FUZZ_CHECK(hipIpcCloseMemHandle(pointer) == hipSuccess);
}

static void try_event(hipIpcEventHandle_t handle, bool intact) {
    hipEvent_t event;
    if (hipIpcOpenEventHandle(&event, handle) == hipSuccess)
        FUZZ_CHECK(hipEventSynchronize(event) == hipSuccess &&
                   hipEventDestroy(event) == hipSuccess);
    else
        FUZZ_CHECK(!intact);
}

// The input is pairs of a place and the bits to flip there. Its length limits how many count.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    __typeof__(good) damaged = good;
    const size_t flips = size / 2 % 8;
    for (size_t i = 0; i < flips; i++) {
        const size_t at = PROCESS_BYTES + data[2 * i] % (HIP_IPC_HANDLE_SIZE - PROCESS_BYTES);
        damaged.memory.reserved[at] ^= (char)data[2 * i + 1];
        damaged.event.reserved[at] ^= (char)data[2 * i + 1];
    }
    try_memory(damaged.memory, flips == 0);
    try_event(damaged.event, flips == 0);
    return 0;
}
