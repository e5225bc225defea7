// usage: mistakes NAME wrong|right
// Each function makes one mistake, or is its corrected twin. A comment `NAME: ROLE` marks a line
// that the finding must name.
#include <hip/hip_runtime.h>
#include <hsa/hsa.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <thread>
#include <vector>

#define OK(call)                                                      \
    do {                                                              \
        if ((call) != hipSuccess) {                                   \
            fprintf(stderr, "line %d: %s failed\n", __LINE__, #call); \
            exit(70);                                                 \
        }                                                             \
    } while (0)

constexpr int count = 1001;
constexpr size_t bytes = count * sizeof(int);

static bool wrong;
static volatile int sink;
static int *device, *pinned; // Both hold zeros.
static hipStream_t first, second;

__global__ void put(int *out, int end, int stride = 1) {
    const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * stride;
    if (i < end)
        out[i] = i; // write_past, write_freed, write_unregistered, kernels, pool_free: accessed
}

__global__ void get(int *out, const int *in, int index) {
    *out = in[index]; // read_before, read_pageable, read_null, copy_kernel: accessed
}

__global__ void count_up(int *counter) {
    atomicAdd(counter, 1); // atomics: accessed
}

static void write_past() {
    int *out;
    OK(hipMalloc(&out, bytes));          // write_past: allocated
    put<<<16, 64>>>(out, count + wrong); // write_past: queued
    OK(hipFree(out));
}

static void read_before() {
    int *in;
    OK(hipMallocManaged(&in, bytes)); // read_before: allocated
    get<<<1, 1>>>(device, in, wrong ? -1 : 0);
    OK(hipFree(in));
}

static void write_freed() {
    int *old, *fresh;
    OK(hipMalloc(&old, bytes)); // write_freed: allocated
    OK(hipFree(old));           // write_freed: freed
    OK(hipMalloc(&fresh, bytes));
    put<<<16, 64>>>(wrong ? old : fresh, count);
    OK(hipFree(fresh));
}

static void read_pageable() {
    int *host = static_cast<int *>(calloc(1, bytes)); // read_pageable: allocated
    get<<<1, 1>>>(device, wrong ? host : pinned, 5);
    OK(hipDeviceSynchronize());
    free(host);
}

static void write_unregistered() {
    std::vector<int> host(count);
    OK(hipHostRegister(host.data(), bytes, 0));
    if (!wrong)
        put<<<16, 64>>>(host.data(), count);
    OK(hipHostUnregister(host.data()));
    if (wrong)
        put<<<16, 64>>>(host.data(), count);
    OK(hipDeviceSynchronize());
}

static void read_null() {
    get<<<1, 1>>>(device, wrong ? nullptr : pinned, 5);
}

__global__ void reverse(int *out, int size) {
    __shared__ int cells[64];
    cells[size - 1 - threadIdx.x] = 1; // shared_past: accessed
    __syncthreads();
    out[threadIdx.x] = cells[threadIdx.x];
}

static void shared_past() {
    reverse<<<1, 64>>>(device, 64 + wrong);
}

static void host_reads() {
    int *memory;
    if (wrong)
        OK(hipMalloc(&memory, bytes)); // host_reads: allocated
    else
        OK(hipMallocManaged(&memory, bytes));
    OK(hipMemset(memory, 0, bytes));
    OK(hipDeviceSynchronize());
    sink = memory[7]; // host_reads: accessed
    OK(hipFree(memory));
}

static void host_copies() {
    memcpy(wrong ? device : pinned + 500, pinned, 400); // host_copies: accessed
}

static void host_compares() {
    sink = memcmp(wrong ? device : pinned + 500, pinned, 400); // host_compares: accessed
}

// The copy has surely finished, but no call has said so.
static void dawdle() {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

static void early_read() {
    OK(hipMemcpyAsync(pinned + 1, device, 4, hipMemcpyDefault, first)); // early_read: queued
    pinned[0] = pinned[2];
    OK(hipStreamSynchronize(wrong ? second : first));
    dawdle();
    sink = pinned[1]; // early_read: accessed
}

static void early_change() {
    hipEvent_t done;
    OK(hipEventCreate(&done));
    OK(hipMemcpyAsync(device, pinned, bytes, hipMemcpyDefault, first)); // early_change: queued
    OK(hipEventRecord(done, first));
    sink = pinned[9];
    dawdle();
    while (!wrong && hipEventQuery(done) == hipErrorNotReady) {
    }
    pinned[9] += 1; // early_change: accessed
    OK(hipEventDestroy(done));
}

static void early_rows() {
    std::vector<int> host(count);
    OK(hipHostRegister(host.data(), bytes, 0)); // early_rows: registered
    OK(hipMemcpy2DAsync(host.data(), 40, device, 20, 20, 10, hipMemcpyDefault, first));
    sink = host[wrong ? 34 : 35]; // early_rows: accessed
    OK(hipHostUnregister(host.data()));
}

static void order(hipStream_t earlier, hipStream_t later) {
    hipEvent_t done;
    OK(hipEventCreate(&done));
    OK(hipEventRecord(done, earlier));
    OK(hipStreamWaitEvent(later, done, 0));
    OK(hipEventDestroy(done));
}

static void copies() {
    OK(hipMemsetAsync(device, 1, bytes, first)); // copies: other queued
    dawdle();
    if (!wrong)
        order(first, second);
    OK(hipMemcpyAsync(pinned, device + 10, 40, hipMemcpyDefault, second)); // copies: queued
}

// The twins' elements alternate.
static void kernels() {
    put<<<8, 64, 0, first>>>(device, count - 2, 2);                    // kernels: other queued
    put<<<8, 64, 0, second>>>(device + (wrong ? 2 : 1), count - 2, 2); // kernels: queued
}

// Three passes over `size` words in a scattered order, which leaves out the one at `spared`.
__global__ void scatter(int *out, unsigned size, unsigned spared) {
    const unsigned i = (blockIdx.x * blockDim.x + threadIdx.x) * 7919 % size;
    if (i != spared)
        out[i] = 1; // scattered: other access
}

static void scattered() {
    constexpr unsigned size = 50000, last = size - 1;
    int *out;
    OK(hipMalloc(&out, 2 * size * sizeof(int)));
    scatter<<<3 * size / 100, 100, 0, first>>>(out, size, wrong ? size : last);
    OK(hipMemsetAsync(out + last, 0, size * sizeof(int), second)); // scattered: queued
    OK(hipMemcpy(pinned, out + last - 500, bytes, hipMemcpyDefault));
    OK(hipFree(out));
}

static void copy_kernel() {
    hipStream_t stream;
    OK(hipStreamCreateWithFlags(&stream, wrong ? hipStreamNonBlocking : hipStreamDefault));
    OK(hipMemcpyAsync(device, pinned, 40, hipMemcpyDefault, stream)); // copy_kernel: other queued
    get<<<1, 1>>>(device + 100, device, 9);
    OK(hipStreamDestroy(stream));
}

static void atomics() {
    if (wrong)
        OK(hipMemsetAsync(device, 0, 4, first));
    count_up<<<2, 8, 0, first>>>(device);
    count_up<<<2, 8, 0, second>>>(device);
}

static void pool_free() {
    int *memory;
    OK(hipMallocAsync(&memory, bytes, first));
    OK(hipFreeAsync(memory, first));
    OK(hipMallocAsync(&memory, bytes, first)); // pool_free: allocated
    if (wrong)
        OK(hipFreeAsync(memory, first)); // pool_free: freed
    put<<<16, 64, 0, first>>>(memory, count);
    if (!wrong)
        OK(hipFreeAsync(memory, first));
}

static void free_early() {
    int *memory;
    OK(hipMallocAsync(&memory, bytes, first));
    OK(hipMemsetAsync(memory, 0, bytes, first)); // free_early: other queued
    dawdle();
    OK(hipFreeAsync(memory, wrong ? second : first)); // free_early: queued
}

static void unwritten() {
    int *from, *to;
    OK(hipMalloc(&from, bytes));
    OK(hipMalloc(&to, bytes)); // unwritten: allocated
    OK(hipMemset(from, 0, wrong ? bytes / 2 : bytes));
    OK(hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice));
    OK(hipMemcpy(pinned, to, bytes, hipMemcpyDeviceToHost)); // unwritten: queued
    OK(hipFree(from));
    OK(hipFree(to));
}

static void last_unwritten() {
    int *out;
    OK(hipMalloc(&out, bytes));
    put<<<16, 64>>>(out, count - wrong);
    OK(hipMemcpy(pinned, out, bytes, hipMemcpyDeviceToHost)); // last_unwritten: queued
    OK(hipFree(out));
}

static void copy_past() {
    (void)hipMemcpy(device + wrong, pinned, bytes, hipMemcpyDefault); // copy_past: queued
}

static void copy_past_host() {
    int *host = new int[count - wrong]();                 // copy_past_host: allocated
    OK(hipMemcpy(device, host, bytes, hipMemcpyDefault)); // copy_past_host: queued
    delete[] host;
}

static void double_free() {
    int *memory;
    OK(hipHostMalloc(&memory, bytes));           // double_free: allocated
    OK(hipHostFree(memory));                     // double_free: first freed
    (void)hipHostFree(wrong ? memory : nullptr); // double_free: freed
}

// Named much like the function that hipcc puts around a kernel, which a finding leaves out.
static void run_thread_pool() {
    (void)hipFree(wrong ? device + 1 : nullptr); // inner_free: freed
}

static void inner_free() {
    run_thread_pool();
}

static void free_registered() {
    void *host = malloc(bytes);
    OK(hipHostRegister(host, bytes, 0)); // free_registered: registered
    if (!wrong)
        OK(hipHostUnregister(host));
    free(host); // free_registered: freed
}

static void unmap_registered() {
    void *host = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(hipHostRegister(host, bytes, 0)); // unmap_registered: registered
    if (wrong)
        munmap(host, bytes); // unmap_registered: freed
    OK(hipHostUnregister(host));
}

static void leak() {
    static int *memory;
    OK(hipMalloc(&memory, bytes)); // leak: allocated
    if (!wrong)
        atexit([] { (void)hipFree(memory); });
}

// The rest are correct, and look wrong in some way.

struct Padded {
    double value;
    char tag;
};

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int scale = 2;
__managed__ int total;

static __device__ __noinline__ int add(const int *a, const int *b) {
    return *a + *b;
}

__global__ void use_own_memory(Padded *out, Padded given) {
    extern __shared__ int cells[];
    int local[4] = {};
    int *heap = static_cast<int *>(malloc(sizeof(int)));
    *heap = cells[threadIdx.x] = static_cast<unsigned char>("text"[threadIdx.x % 4]);
    out[threadIdx.x].value = add(&local[threadIdx.x % 4], &cells[threadIdx.x]) +
                             add(heap, &table[threadIdx.x % 4]) + add(&scale, &total);
    out[threadIdx.x].tag = given.tag;
    free(heap);
}

static void own_memory() {
    Padded *out, host[8];
    OK(hipMalloc(&out, sizeof host));
    use_own_memory<<<1, 8, 8 * sizeof(int)>>>(out, Padded{});
    OK(hipMemcpy(host, out, sizeof host, hipMemcpyDeviceToHost));
    OK(hipFree(out));
}

// The block is too large to be held back. Once it has gone, the kernel's stacks take its addresses.
static void reused_addresses() {
    constexpr size_t size = 300 << 20, piece = 64 << 10;
    char *old;
    OK(hipMalloc(&old, size));
    OK(hipFree(old));
    while (msync(old, 1, MS_ASYNC) == 0)
        dawdle();
    for (char *filler = nullptr; filler < old || filler >= old + size;)
        filler = static_cast<char *>(
            mmap(nullptr, piece, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    own_memory();
}

static void host_functions() {
    static std::atomic<bool> arrived;
    OK(hipLaunchHostFunc(first, [](void *) { dawdle(), pinned[3] = 3; }, nullptr));
    OK(hipMemcpyAsync(device, pinned, bytes, hipMemcpyDefault, first));
    OK(hipMemcpyAsync(pinned, device, bytes, hipMemcpyDefault, first));
    OK(hipLaunchHostFunc(first, [](void *) { arrived = pinned[3] == 3; }, nullptr));
    while (!arrived)
        std::this_thread::yield();
    pinned[3] = 4;
}

static void word_waits() {
    OK(hipStreamWaitValue32(second, pinned + 100, 1, hipStreamWaitValueEq));
    OK(hipMemcpyAsync(pinned, device, 40, hipMemcpyDefault, second));
    OK(hipMemsetAsync(device, 1, 40, first));
    OK(hipStreamWriteValue32(first, pinned + 100, 1, 0));
    OK(hipStreamSynchronize(second));
    OK(hipMemsetAsync(device, pinned[0], 40, second));
}

static void threads() {
    std::vector<std::thread> team;
    for (int part = 0; part < 4; part++)
        team.emplace_back([part] {
            for (int round = 0; round < 50; round++) {
                int *own, *host = pinned + part * 101;
                OK(hipMallocAsync(&own, 404, hipStreamPerThread));
                put<<<2, 64, 0, hipStreamPerThread>>>(own, 101);
                OK(hipMemcpyAsync(host, own, 404, hipMemcpyDefault, hipStreamPerThread));
                OK(hipFreeAsync(own, hipStreamPerThread));
                OK(hipStreamSynchronize(hipStreamPerThread));
                host[100] += host[0];
            }
        });
    for (std::thread &member : team)
        member.join();
}

static void hsa_frees() {
    int *memory;
    OK(hipMalloc(&memory, bytes));
    if (hsa_init() != HSA_STATUS_SUCCESS || hsa_memory_free(memory) != HSA_STATUS_SUCCESS)
        abort();
}

static void properties() {
    hipDeviceProp_t facts;
    OK(hipGetDeviceProperties(&facts, 0));
    printf("large bar %d, pageable access %d\n", facts.isLargeBar, facts.pageableMemoryAccess);
}

#define CASE(name) {#name, name}

static const struct {
    const char *name;
    void (*run)();
} cases[] = {
    CASE(write_past),
    CASE(read_before),
    CASE(write_freed),
    CASE(read_pageable),
    CASE(write_unregistered),
    CASE(read_null),
    CASE(shared_past),
    CASE(host_reads),
    CASE(host_copies),
    CASE(host_compares),
    CASE(early_read),
    CASE(early_change),
    CASE(early_rows),
    CASE(copies),
    CASE(kernels),
    CASE(scattered),
    CASE(copy_kernel),
    CASE(atomics),
    CASE(pool_free),
    CASE(free_early),
    CASE(unwritten),
    CASE(last_unwritten),
    CASE(copy_past),
    CASE(copy_past_host),
    CASE(double_free),
    CASE(inner_free),
    CASE(free_registered),
    CASE(unmap_registered),
    CASE(leak),
    CASE(own_memory),
    CASE(reused_addresses),
    CASE(host_functions),
    CASE(word_waits),
    CASE(threads),
    CASE(hsa_frees),
    CASE(properties),
};

int main(int, char **arguments) {
    wrong = strcmp(arguments[2], "wrong") == 0;
    OK(hipStreamCreate(&first));
    OK(hipStreamCreate(&second));
    OK(hipMalloc(&device, bytes));
    OK(hipHostMalloc(&pinned, bytes));
    memset(pinned, 0, bytes);
    OK(hipMemcpy(device, pinned, bytes, hipMemcpyHostToDevice));
    for (const auto &each : cases) {
        if (strcmp(each.name, arguments[1]) != 0)
            continue;
        each.run();
        OK(hipFree(device));
        OK(hipHostFree(pinned));
        printf("%s ran\n", each.name);
        return 42; // No status that the tool would give.
    }
    return EXIT_FAILURE;
}
