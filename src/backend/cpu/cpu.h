// The back end whose devices are the host's own processors. backend.h documents the functions.
#pragma once

#include "backend/builtin.h"
#include "base/wait.h"

#include <fcntl.h>

rh_budget *rh_cpu_budget(int unit);
// Comes before any budget is charged.
void rh_cpu_family_join(void);
size_t rh_cpu_used_by_others(int unit);

// As AMD's devices have them, since programs are written to these.
#define RH_CPU_THREADS_PER_BLOCK 1024
#define RH_CPU_SHARED_BYTES 65536
#define RH_CPU_REGISTERS 65536

struct rh_physical {
    char *base; // A shared mapping, of which the program's are further views.
    size_t size;
    int descriptor; // -1 unless it can be exported.
    bool imported;  // It counts against its exporter's device.
};

// They fix the size of an exportable file, and tell it from a program's other files.
#define RH_CPU_PHYSICAL_SEALS (F_SEAL_SHRINK | F_SEAL_GROW)

// Sets `base`.
rh_status rh_cpu_physical_view(rh_physical *physical);

rh_status rh_cpu_acquire(int unit, rh_mem_kind kind, size_t size, void **out);
void rh_cpu_release(int unit, void *base, size_t size);
rh_status rh_cpu_free_bytes(int unit, size_t *out);
rh_status rh_cpu_reserve(int unit, size_t size, size_t alignment, void *hint, void **out);
void rh_cpu_unreserve(int unit, void *base, size_t size);
rh_status rh_cpu_physical_create(int unit, size_t size, bool exportable, rh_physical **out);
void rh_cpu_physical_destroy(int unit, rh_physical *physical);
rh_status rh_cpu_map(int unit, void *base, size_t size, rh_physical *physical);
rh_status rh_cpu_unmap(int unit, void *base, size_t size, rh_physical *physical);
rh_status rh_cpu_protect(int unit, void *base, size_t size, rh_access access, rh_access widest);

rh_status rh_cpu_share(int unit, const rh_shared_range *range);
void rh_cpu_unshare(const rh_shared_range *range, bool keep_bytes);
rh_status rh_cpu_attach(int unit, const rh_shared_range *whole, void **out);
void rh_cpu_detach(int unit, void *base, size_t size);
rh_status rh_cpu_physical_export(int unit, rh_physical *physical, int *out);
rh_status rh_cpu_physical_import(int unit, int descriptor, rh_physical **out, size_t *size);

void rh_cpu_heap_init(int unit);
rh_kernel_heap *rh_cpu_heap(int unit);
void rh_cpu_heap_bound(int unit, size_t bytes);
void rh_cpu_heap_empty(int unit);

rh_status rh_cpu_queue_create(int unit, int priority, rh_queue **out);
void rh_cpu_queue_destroy(rh_queue *queue);
rh_status rh_cpu_submit(rh_queue *queue, const rh_command *command);

// One record of a marker. The marker, and each queue that has yet to pass it, holds a reference.
typedef struct {
    atomic_uint references;
    rh_latch reached;
    uint64_t time; // Set before it is reached.
} rh_cpu_point;

// Makes a new point the marker's latest. Both of these give the caller a reference.
rh_status rh_cpu_marker_renew(rh_marker *marker, rh_cpu_point **out);
rh_cpu_point *rh_cpu_marker_point(rh_marker *marker); // NULL before the first record.
void rh_cpu_point_reach(rh_cpu_point *point);
void rh_cpu_point_release(rh_cpu_point *point);

rh_status rh_cpu_marker_create(int unit, rh_marker_flags flags, rh_marker **out);
void rh_cpu_marker_destroy(rh_marker *marker);
rh_status rh_cpu_marker_query(rh_marker *marker);
rh_status rh_cpu_marker_wait(rh_marker *marker);
rh_status rh_cpu_marker_elapsed(rh_marker *start, rh_marker *end, float *milliseconds);

struct rh_code {
    const rh_image *image;
    rh_cpu_module *module;
};

rh_status rh_cpu_code_load(int unit, const rh_image *image, rh_code **out);
void rh_cpu_code_unload(rh_code *code);
rh_status rh_cpu_code_variable(rh_code *code, uint32_t variable, void **out);
rh_status rh_cpu_kernel_usage(rh_code *code, uint32_t kernel, rh_kernel_usage *out);
rh_status rh_cpu_kernel_occupancy(rh_code *code, uint32_t kernel, int threads,
                                  size_t dynamic_shared_bytes, int *out);
