// Every workload, with its cases, sizes and targets.
#include "workloads/workload.h"

#include "base/util.h"
#include "results/results.h"

#define DEVICE KIND_DEVICE
#define PAGEABLE KIND_PAGEABLE
#define PINNED KIND_PINNED
#define REGISTERED KIND_REGISTERED
#define LEVEL .target = TARGET_LEVEL

#define CASES(...) .cases = ((const bench_case[]){__VA_ARGS__, {0}})
#define COPY(how, source, destination) .measure = (how), .from = (source), .to = (destination)
#define MATRIX_ROW(source)                                                      \
    {COPY(copy_queued, source, DEVICE)}, {COPY(copy_queued, source, PAGEABLE)}, \
        {COPY(copy_queued, source, PINNED)}, {                                  \
        COPY(copy_queued, source, REGISTERED)                                   \
    }

static double pageable_target(const bench_case *what, size_t size) {
    const bool upload = what->to == DEVICE;
    if (size >= 64 * RH_MIB)
        return upload ? 4 : 3.5;
    if (size >= 2 * RH_MIB)
        return upload || size >= 8 * RH_MIB ? 2 : 1.5;
    return TARGET_LEVEL;
}

static double host_target(const bench_case *what, size_t size) {
    (void)what;
    if (size >= 256 * RH_KIB)
        return size >= 16 * RH_MIB ? 4 : 3;
    return size <= 8 * RH_KIB ? 2.5 : 0;
}

static double rows_target(const bench_case *what, size_t width) {
    (void)what;
    return width >= 256 ? 5 : 2;
}

static double first_pinned_target(const bench_case *what, size_t size) {
    (void)what;
    return size >= 256 * RH_MIB ? 6 : 0;
}

// A size in decimal is ragged on purpose: such copies also start at odd addresses.
const workload workloads[] = {
    {"matrix", "a queued series between every two kinds", "4K..256M", "4K,256K,16M",
     CASES(MATRIX_ROW(DEVICE), MATRIX_ROW(PAGEABLE), MATRIX_ROW(PINNED), MATRIX_ROW(REGISTERED)),
     .mean = MEAN_MATRIX},
    {"pageable", "blocking copies of pageable memory", "4K,100003,1M,2M,5000011,8M,64M,200000001",
     "100003,16M",
     CASES({COPY(copy_blocking, PAGEABLE, DEVICE)}, {COPY(copy_blocking, DEVICE, PAGEABLE)}),
     .target = pageable_target, .under_pressure = true},
    {"host", "blocking copies from host to host", "5001,256K,3000001,16M,200000001", "5001,16M",
     CASES({COPY(copy_blocking, PAGEABLE, PAGEABLE)}, {COPY(copy_blocking, PINNED, REGISTERED)}),
     .target = host_target, .under_pressure = true},
    {"lone", "one blocking copy, after a pause", "100003,400009,1M,4M", "1M",
     CASES({COPY(copy_lone, PAGEABLE, DEVICE), LEVEL}, {COPY(copy_lone, DEVICE, PAGEABLE), LEVEL},
           {COPY(copy_lone, PAGEABLE, PAGEABLE), LEVEL})},
    {"untouched", "a download into memory that has no pages yet", "20000003,128M", "16M",
     CASES({COPY(download_untouched, DEVICE, PAGEABLE), .target = 3})},
    {"first", "a process's first upload, and a download into untouched memory", "100003,8M", "1M",
     CASES({copy_first, .label = "there and back", LEVEL}), .isolation = PROCESS_PER_SAMPLE},
    {"2d", "pitched copies; the size is a row's", "3,100,256,5000", "100,5000",
     CASES({COPY(copy_2d, PAGEABLE, DEVICE)}, {COPY(copy_2d, DEVICE, PAGEABLE)}),
     .target = rows_target},
    {"3d", "copies of a box; the size is a row's", "64,1000", "1000",
     CASES({COPY(copy_3d, PAGEABLE, DEVICE)}, {COPY(copy_3d, DEVICE, PAGEABLE)}),
     .target = rows_target},
    {"queued", "hundreds of copies of random sizes and offsets", "8K", "8K",
     CASES({COPY(copy_scattered, PINNED, DEVICE), .target = 5},
           {COPY(copy_scattered, DEVICE, PINNED), .target = 5},
           {COPY(copy_scattered, REGISTERED, DEVICE), .target = 5},
           {COPY(copy_scattered, DEVICE, REGISTERED), .target = 5},
           {COPY(copy_scattered, DEVICE, DEVICE), .target = 5},
           {COPY(copy_scattered, PAGEABLE, DEVICE), .target = 2},
           {COPY(copy_scattered, PINNED, DEVICE), .threaded = true, LEVEL}),
     .under_pressure = true},
    {"batch", "the same in one call of hipMemcpyBatchAsync", "8K", "8K",
     CASES({COPY(copy_batch, PINNED, DEVICE), LEVEL}, {COPY(copy_batch, DEVICE, DEVICE), LEVEL})},
    {"forms", "the other calls that copy, fill or allocate", "16K", "16K",
     CASES({COPY(copy_per_thread, PINNED, DEVICE), .label = "_spt", LEVEL},
           {COPY(copy_driver_style, PINNED, DEVICE), .label = "HtoD", LEVEL},
           {COPY(copy_as_peer, DEVICE, DEVICE), .label = "Peer", LEVEL},
           {COPY(copy_through_symbol, PINNED, PINNED), .label = "Symbol"},
           {COPY(copy_3d_batch, PINNED, DEVICE), .label = "3DBatch"},
           {fill_3d, .label = "hipMemset3DAsync", LEVEL},
           {fill_words, .label = "hipMemsetD32Async", LEVEL},
           {allocate_3d, .label = "hipMalloc3D", LEVEL},
           {allocate_array, .label = "hipMallocArray", LEVEL},
           {allocate_from_pool, .label = "hipMallocFromPoolAsync", LEVEL})},
    {"array", "a copy into an array and one out of it", "16M", "4M",
     CASES({COPY(copy_through_array, PINNED, PINNED), LEVEL},
           {COPY(copy_through_array, PAGEABLE, PAGEABLE), LEVEL})},
    {"managed", "prefetching managed memory to the device and back", "32M", "4M",
     CASES({prefetch_and_back, .label = "prefetch", LEVEL})},
    {"misaligned", "device copies between odd addresses", "100000007,260000001", "16000001",
     CASES({COPY(copy_queued, DEVICE, DEVICE), .target = 1.2})},
    {"threads", "threads that copy at once, on a stream each", "32M", "2M",
     CASES({COPY(copy_queued, PAGEABLE, DEVICE), .threaded = true, LEVEL},
           {COPY(copy_queued, DEVICE, PAGEABLE), .threaded = true, LEVEL},
           {COPY(copy_queued, PAGEABLE, PAGEABLE), .threaded = true, LEVEL}),
     .under_pressure = true},
    {"duplex", "both directions at once; the rate is their sum", "64M", "8M",
     CASES({COPY(copy_both_ways, PINNED, DEVICE), .label = "and back", LEVEL},
           {COPY(copy_both_ways, PAGEABLE, DEVICE), .label = "and back", LEVEL})},
    {"peer", "copies to and from the next device", "256M", "16M",
     CASES({COPY(copy_queued, DEVICE, KIND_PEER), LEVEL},
           {COPY(copy_queued, KIND_PEER, DEVICE), LEVEL},
           {COPY(copy_both_ways, DEVICE, KIND_PEER), .label = "and back", LEVEL})},
    {"alloc", "allocating and freeing device memory, random sizes", "32M", "8M",
     CASES({allocate_device, .label = "hipMalloc", .target = 50},
           {allocate_device, .label = "hipMalloc", .threaded = true, .target = 50},
           {allocate_ordered, .label = "hipMallocAsync", .target = 4},
           {allocate_ordered, .label = "hipMallocAsync", .threaded = true, .target = 4},
           {allocate_pitched, .label = "hipMallocPitch", LEVEL},
           {allocate_managed, .label = "hipMallocManaged", LEVEL}),
     .under_pressure = true},
    {"lookup", "finding a pointer among SIZE allocations; only when named", "1M", "1M",
     CASES({look_up_pointers, .label = "hipPointerGetAttributes"}), .isolation = PROCESS_PER_ROW,
     .only_when_named = true},
    {"pinned-warm", "allocating and freeing pinned memory, random sizes", "4M", "1M",
     CASES({allocate_pinned, .label = "hipHostMalloc", .target = 100},
           {allocate_pinned, .label = "hipHostMalloc", .threaded = true, .target = 100},
           {allocate_hsa, .label = "HSA pool", .target = 100}),
     .under_pressure = true},
    {"pinned-first", "pinned allocations that no cache can serve", "256M,600000001", "32M",
     CASES({allocate_pinned_first, .label = "hipHostMalloc"}), .target = first_pinned_target,
     .isolation = PROCESS_PER_ROW},
    {"register", "register, use as the case says, and unregister", "64M", "16M",
     CASES({register_unused, .label = "unused", .target = 100},
           {register_unused, .label = "unused, HSA_USE_SVM=0", .pin_at_once = true},
           {register_and_download, .label = "download, untouched", .target = 2},
           {register_and_upload, .label = "upload", LEVEL})},
    {"large", "large copies that the hardware limits", "256M", "16M",
     CASES({COPY(copy_queued, PINNED, DEVICE), LEVEL}, {COPY(copy_queued, DEVICE, PINNED), LEVEL},
           {COPY(copy_queued, REGISTERED, DEVICE), LEVEL},
           {COPY(copy_queued, DEVICE, REGISTERED), LEVEL},
           {COPY(copy_queued, DEVICE, DEVICE), LEVEL}),
     .mean = MEAN_LEVEL},
    {"latency", "one small copy and a wait", "4K", "4K",
     CASES({COPY(copy_and_wait, PINNED, DEVICE), LEVEL},
           {COPY(copy_and_wait, DEVICE, PINNED), LEVEL},
           {COPY(copy_and_wait, DEVICE, DEVICE), LEVEL}),
     .mean = MEAN_LEVEL},
    {"memset", "a queued series of fills of device memory", "100003,128M", "8M",
     CASES({fill_1d, .label = "1D", LEVEL}, {fill_2d, .label = "2D", LEVEL}), .mean = MEAN_LEVEL},
    {"vmm", "reserve, create, map, set access, and undo it all", "2M", "2M",
     CASES({virtual_memory_cycle, .label = "cycle", LEVEL}), .mean = MEAN_LEVEL},
    {"launch", "a kernel of one thread", NULL, NULL,
     CASES({launch_queued, .label = "queued", LEVEL},
           {launch_and_wait, .label = "and wait", LEVEL}),
     .mean = MEAN_LEVEL},
    {"events", "recording events and waiting for them", NULL, NULL,
     CASES({event_wait, .label = "record and wait", LEVEL},
           {events_around_kernel, .label = "around a kernel", LEVEL}),
     .mean = MEAN_LEVEL},
    {"startup", "from loading the runtime to a kernel's result", NULL, NULL,
     CASES({start_up, .label = "warm cache", LEVEL}), .mean = MEAN_LEVEL,
     .isolation = PROCESS_PER_SAMPLE},
    {0},
};
