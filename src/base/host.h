// What the machine offers this process, with its cpuset and cgroups counted in.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The main thread's CPUs, since any other thread may have been bound to just one.
void rh_host_cpu_set(cpu_set_t *out);
// The size of that set, or the CPU quota where it is smaller.
uint32_t rh_host_cpu_count(void);

// How many of the machine's CPUs have nothing to run at this moment. A process that is confined to
// some of them cannot tell, and gets the number of all.
size_t rh_host_idle_cpus(void);

size_t rh_host_memory_total(void);
// What could be taken now without swapping.
size_t rh_host_memory_available(void);
// Whether a file may be so large. Making one that may not raises SIGXFSZ.
bool rh_host_allows_file(size_t size);

// The part of the last-level cache that a process may count on.
size_t rh_host_shared_cache_bytes(void);
// Whether a core can push a line from its own caches to that one.
bool rh_host_demotes_lines(void);

// The processor's own name.
void rh_host_cpu_name(char *out, size_t size);
