// Binds this process to a NUMA node or to a few cores, and keeps cores busy.
#include "bench/conditions.h"

#include <errno.h>
#include <hwloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "common/machine.h"
#include "common/team.h"

static hwloc_topology_t topology; // Loaded while a binding holds.
static hwloc_bitmap_t cpus_before;
static bool memory_bound;

static pthread_t spinners[TEAM_CAPACITY];
static uint32_t spinner_count;
static atomic_bool spinning;

static rh_status bind_to_node(int index, hwloc_bitmap_t cpus) {
    hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topology, (unsigned)index);
    if (node == NULL)
        return rh_fail(RH_BAD_ARGUMENT, "--numa: this process can use no node %d", index);
    if (hwloc_set_membind(topology, node->nodeset, HWLOC_MEMBIND_BIND, HWLOC_MEMBIND_BYNODESET) !=
        0)
        return rh_fail(RH_SYSTEM_ERROR, "cannot bind memory to node %d: %s", index,
                       strerror(errno));
    memory_bound = true;
    hwloc_bitmap_and(cpus, cpus, node->cpuset);
    if (hwloc_bitmap_iszero(cpus))
        return rh_fail(RH_BAD_ARGUMENT, "--numa: this process can use no CPU of node %d", index);
    return RH_OK;
}

// Takes one thread of each core before a second of any.
static rh_status keep_cores(uint32_t count, hwloc_bitmap_t cpus) {
    if ((int)count > hwloc_bitmap_weight(cpus))
        return rh_fail(RH_BAD_ARGUMENT, "--cores: this process can use only %d",
                       hwloc_bitmap_weight(cpus));
    hwloc_bitmap_t firsts = hwloc_bitmap_dup(cpus);
    hwloc_bitmap_singlify_per_core(topology, firsts, 0);
    while (hwloc_bitmap_weight(cpus) > (int)count) {
        int last = hwloc_bitmap_last(cpus);
        for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu))
            if (!hwloc_bitmap_isset(firsts, (unsigned)cpu))
                last = cpu;
        hwloc_bitmap_clr(cpus, (unsigned)last);
    }
    hwloc_bitmap_free(firsts);
    return RH_OK;
}

static rh_status bind_process(conditions wanted) {
    RH_TRY(machine_load_topology(&topology));
    cpus_before = hwloc_bitmap_alloc();
    hwloc_get_cpubind(topology, cpus_before, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_t cpus = hwloc_bitmap_dup(cpus_before);
    rh_status status = wanted.numa_node == ANY_NODE ? RH_OK : bind_to_node(wanted.numa_node, cpus);
    if (status == RH_OK && wanted.cores > 0)
        status = keep_cores(wanted.cores, cpus);
    if (status == RH_OK && hwloc_set_cpubind(topology, cpus, HWLOC_CPUBIND_THREAD) != 0)
        status = rh_fail(RH_SYSTEM_ERROR, "cannot bind to CPUs: %s", strerror(errno));
    hwloc_bitmap_free(cpus);
    return status;
}

static void *spin(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL); // An interrupt must reach the thread that waits.
    while (spinning) {
    }
    return unused;
}

rh_status conditions_apply(conditions wanted) {
    if (wanted.numa_node != ANY_NODE || wanted.cores > 0)
        RH_TRY(bind_process(wanted));
    spinning = true;
    for (; wanted.busy && spinner_count < team_cpu_count(); spinner_count++) {
        const int error = pthread_create(&spinners[spinner_count], NULL, spin, NULL);
        if (error != 0)
            return rh_fail(RH_SYSTEM_ERROR, "cannot start a thread: %s", strerror(error));
    }
    return RH_OK;
}

void conditions_lift(void) {
    spinning = false;
    while (spinner_count > 0)
        pthread_join(spinners[--spinner_count], NULL);
    if (topology == NULL)
        return;
    hwloc_set_cpubind(topology, cpus_before, HWLOC_CPUBIND_THREAD);
    if (memory_bound)
        hwloc_set_membind(topology, hwloc_topology_get_topology_nodeset(topology),
                          HWLOC_MEMBIND_DEFAULT, HWLOC_MEMBIND_BYNODESET);
    hwloc_bitmap_free(cpus_before);
    hwloc_topology_destroy(topology);
    topology = NULL;
}
