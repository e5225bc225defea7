// What the runtime needs from a kind of device: mechanisms, and no policy.
// Callable from any thread. Arguments arrive validated, and `unit` is a device's index in its back
// end. Host, pinned and device memory share one address space.
#pragma once

#include "alloc/allocation.h"
#include "alloc/budget.h"
#include "backend/command.h"
#include "base/settings.h"

typedef struct rh_queue rh_queue;
typedef struct rh_physical rh_physical;

typedef struct {
    char name[256];
    uint8_t uuid[16];
    int pci_domain, pci_bus, pci_device;
    size_t memory_bytes;
    size_t granule_bytes; // Of virtual memory.
    int compute_units, copy_engines;
    int clock_khz, memory_clock_khz, memory_bus_bits, cache_bytes;
    int max_block[3], max_grid[3], max_pitch;
    int max_threads_per_block, max_threads_per_unit, max_blocks_per_unit;
    int registers_per_block, registers_per_unit;
    int shared_bytes_per_block, shared_bytes_per_unit, constant_bytes;
    int has_ecc;
} rh_device_info;

typedef struct {
    int max_threads; // In a block.
    int registers;
    int local_bytes;
    int static_shared_bytes;
} rh_kernel_usage;

typedef enum {
    RH_MARKER_TIMED = 1 << 0,
    RH_MARKER_SLEEPS = 1 << 1, // Waiting for it sleeps, and does not spin.
} rh_marker_flags;

typedef enum { RH_ACCESS_NONE, RH_ACCESS_READ, RH_ACCESS_READ_WRITE } rh_access;

typedef enum { RH_ADVICE_READ_MOSTLY, RH_ADVICE_PREFERRED, RH_ADVICE_ACCESSED_BY } rh_advice;

// In bytes: a kernel thread's stack, the buffer of kernels' printf, and the heap of their malloc.
typedef enum { RH_LIMIT_STACK, RH_LIMIT_PRINTF, RH_LIMIT_HEAP, RH_LIMIT_COUNT } rh_limit;

// What another process needs, beside a file, to attach a span. Starts as zeros.
typedef struct {
    uint8_t bytes[64];
} rh_span_key;

// Whole pages of a span of device memory, perhaps none. On a host back end, the file has room for
// the span after its first page.
typedef struct {
    char *span;
    size_t offset, size;
    int descriptor;
    rh_span_key *key;
} rh_shared_range;

typedef struct {
    const char *name;
    bool is_host;          // The devices are the host's own processors and memory.
    bool has_copy_kernels; // A kernel can stand in for the copy engines.

    rh_status (*describe)(int unit, rh_device_info *out);
    // Comes once, before all that follow. It may be slow.
    rh_status (*open)(int unit);
    bool (*can_reach)(int unit, int peer);
    rh_status (*reach)(int unit, int peer);
    // NULL where kernels have more than any limit asks for.
    rh_status (*set_limit)(int unit, rh_limit limit, size_t bytes);
    // For the heap of kernels' `malloc`, and NULL where a driver keeps it. It grows on demand, as
    // AMD's does, up to a bound that is 0 for none. No kernel runs while it is emptied.
    void (*bound_heap)(int unit, size_t bytes);
    void (*empty_heap)(int unit);

    // Device or managed memory, in multiples of 2 MiB that start on one. Releasing and unpinning
    // may wait for all the device's work. Acquiring gives RH_ALREADY_REGISTERED when it meets the
    // pin of a range that was unmapped.
    rh_status (*acquire)(int unit, rh_mem_kind kind, size_t size, void **out);
    void (*release)(int unit, void *base, size_t size);
    rh_status (*free_bytes)(int unit, size_t *out);
    // Where spans cost only the pages that are used, acquiring one counts for nothing, and the
    // caller charges this budget for what it hands out. NULL where a driver counts.
    rh_budget *(*budget)(int unit);
    // What other processes use that `free_bytes` leaves out. It may be NULL.
    size_t (*used_by_others)(int unit);
    // Lets every device reach host memory at its own address.
    rh_status (*pin)(int unit, void *base, size_t size, bool writable);
    void (*unpin)(int unit, void *base);
    // NULL where managed memory never moves.
    rh_status (*advise)(int unit, const rh_pages_place *pages, rh_advice advice, bool set);

    // Virtual memory, in whole granules.
    rh_status (*reserve)(int unit, size_t size, size_t alignment, void *hint, void **out);
    void (*unreserve)(int unit, void *base, size_t size);
    rh_status (*physical_create)(int unit, size_t size, bool exportable, rh_physical **out);
    void (*physical_destroy)(int unit, rh_physical *physical);
    rh_status (*map)(int unit, void *base, size_t size, rh_physical *physical);
    rh_status (*unmap)(int unit, void *base, size_t size, rh_physical *physical);
    // `widest` is the most that any device may do with the range after this call.
    rh_status (*protect)(int unit, void *base, size_t size, rh_access access, rh_access widest);

    // Sharing with other processes. The first two come one at a time, and lose no store that other
    // threads make meanwhile. Unless asked, unsharing keeps only the first and the last page's
    // bytes.
    rh_status (*share)(int unit, const rh_shared_range *range);
    void (*unshare)(const rh_shared_range *range, bool keep_bytes);
    // Maps all of another process's span. Detaching may wait for all the device's work.
    rh_status (*attach)(int unit, const rh_shared_range *whole, void **out);
    void (*detach)(int unit, void *base, size_t size);
    // Descriptors are the caller's. `size` is the most that may be mapped.
    rh_status (*physical_export)(int unit, rh_physical *physical, int *out);
    rh_status (*physical_import)(int unit, int descriptor, rh_physical **out, size_t *size);

    // Queues run in order, and independently of each other. A lower priority runs sooner.
    // Only one thread at a time submits to a queue, and waits there if the queue is full. A queue
    // is idle when it is destroyed.
    rh_status (*queue_create)(int unit, int priority, rh_queue **out);
    void (*queue_destroy)(rh_queue *queue);
    rh_status (*submit)(rh_queue *queue, const rh_command *command);

    // A marker that was never recorded has been reached. One may be destroyed before it is reached.
    rh_status (*marker_create)(int unit, rh_marker_flags flags, rh_marker **out);
    void (*marker_destroy)(rh_marker *marker);
    rh_status (*marker_query)(rh_marker *marker); // RH_NOT_READY sets no failure text.
    rh_status (*marker_wait)(rh_marker *marker);
    rh_status (*marker_elapsed)(rh_marker *start, rh_marker *end, float *milliseconds);

    // Loading may wait for all the device's work; launching never does.
    rh_status (*code_load)(int unit, const rh_image *image, rh_code **out);
    void (*code_unload)(rh_code *code);
    rh_status (*code_variable)(rh_code *code, uint32_t variable, void **out);
    rh_status (*kernel_usage)(rh_code *code, uint32_t kernel, rh_kernel_usage *out);
    // How many blocks of this size one compute unit runs at once.
    rh_status (*kernel_occupancy)(rh_code *code, uint32_t kernel, int threads,
                                  size_t dynamic_shared_bytes, int *out);
} rh_backend;

// Finds the devices that the settings ask for. Comes once.
rh_status rh_backend_start(const rh_settings *settings, const rh_backend **out, int *unit_count);
