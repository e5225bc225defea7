// rosehip with one fault, which the variable FAULT names. As a baseline or under LD_PRELOAD, it
// stands in front of the real library.
#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Copies of other sizes are left alone, so that a test can see the next row work.
#define FAULTY_BYTES 4096
#define SLOW_MICROSECONDS 2000

#define REAL(call) (__extension__(__typeof__(call) *) dlsym(RTLD_NEXT, #call))

static bool fault_is(const char *name) {
    const char *fault = getenv("FAULT");
    return fault != NULL && strcmp(fault, name) == 0;
}

static void hang(void) {
    FILE *sign = fopen("hung", "w");
    if (sign != NULL) {
        fputs("hung\n", sign);
        fclose(sign);
    }
    for (;;)
        pause();
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
    if (size != FAULTY_BYTES)
        return REAL(hipMemcpyAsync)(dst, src, size, kind, stream);
    if (fault_is("hang"))
        hang();
    if (fault_is("crash"))
        raise(SIGKILL);
    if (fault_is("slow"))
        usleep(SLOW_MICROSECONDS);
    if (fault_is("drop") || fault_is("error"))
        return fault_is("drop") ? hipSuccess : hipErrorInvalidValue;
    return REAL(hipMemcpyAsync)(dst, (const char *)src + (fault_is("shift") ? FAULTY_BYTES : 0),
                                size + fault_is("overrun") - fault_is("short"), kind, stream);
}

// The host can reach the memory of a CPU device.
hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind) {
    if (fault_is("stall"))
        hang();
    const hipError_t error = REAL(hipMemcpy)(dst, src, size, kind);
    if (fault_is("flip") && size % 7 == 3 && hipDeviceSynchronize() == hipSuccess)
        ((char *)dst)[size / 2] ^= 0x10;
    return error;
}

// Blocks at different addresses, which are all one page of memory.
hipError_t hipHostMalloc(void **block, size_t size, unsigned flags) {
    if (!fault_is("alias"))
        return REAL(hipHostMalloc)(block, size, flags);
    const int file = open("aliased", O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
    (void)!ftruncate(file, FAULTY_BYTES);
    *block = mmap(NULL, FAULTY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return *block != MAP_FAILED ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t hipHostFree(void *block) {
    if (!fault_is("alias"))
        return REAL(hipHostFree)(block);
    return munmap(block, FAULTY_BYTES) == 0 ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipDeviceGetName(char *name, int capacity, hipDevice_t device) {
    const char *wanted = getenv("DEVICE_NAME");
    if (wanted == NULL)
        return REAL(hipDeviceGetName)(name, capacity, device);
    snprintf(name, (size_t)capacity, "%s", wanted);
    return hipSuccess;
}

__attribute__((destructor)) static void end(void) {
    if (fault_is("exit"))
        _exit(9);
}
