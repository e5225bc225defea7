// Locking the program's own memory. Unlike HIP's registrations, locks nest: a range inside locked
// memory can be locked again, and the outer range is held until the last of them is unlocked.
#include "alloc/intervals.h"
#include "core/memory.h"
#include "core/registration.h"
#include "hsa/pools.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    rh_allocation range;
    size_t count; // 0 while it is being unregistered.
} locked_range;

// Not held over unregistering, which waits for the device.
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t range_gone = PTHREAD_COND_INITIALIZER;
static rh_intervals table;

// Pool memory, and what HIP has registered, need no lock.
static bool is_open_already(const void *base, size_t size) {
    const rh_allocation found = rh_memory_find(base);
    return rh_allocation_live(&found) && found.kind != RH_MEM_DEVICE &&
           rh_allocation_holds(&found, base, size);
}

static rh_status add_locked(rh_device *device, void *base, size_t size) {
    locked_range *made = malloc(sizeof *made);
    if (made == NULL)
        return rh_out_of_records();
    *made = (locked_range){{.base = base, .size = size}, 1};
    rh_status status = rh_intervals_insert(&table, &made->range);
    if (status == RH_OK && (status = rh_host_register(device, base, size, 0)) != RH_OK)
        rh_intervals_remove(&table, &made->range);
    if (status != RH_OK)
        free(made);
    return status;
}

static locked_range *find_settled_locked(const void *base, size_t size) {
    locked_range *found;
    while ((found = (locked_range *)rh_intervals_find(&table, base, size)) != NULL &&
           found->count == 0)
        pthread_cond_wait(&range_gone, &table_lock);
    return found;
}

static rh_status lock(void *base, size_t size) {
    rh_device *device;
    RH_TRY(rh_device_current(&device));
    rh_status status = RH_OK;
    pthread_mutex_lock(&table_lock);
    locked_range *outer = find_settled_locked(base, size);
    if (outer != NULL && rh_allocation_holds(&outer->range, base, size))
        outer->count++;
    else if (outer != NULL)
        status =
            rh_fail(RH_ALREADY_REGISTERED, "the range crosses an end of the %zu locked bytes at %p",
                    outer->range.size, (void *)outer->range.base);
    else if (!is_open_already(base, size))
        status = add_locked(device, base, size);
    pthread_mutex_unlock(&table_lock);
    return status;
}

// It stays in the table meanwhile, or a new lock would take the ending registration for HIP's.
static rh_status end_range(locked_range *ending) {
    const rh_status status = rh_host_unregister(ending->range.base);
    pthread_mutex_lock(&table_lock);
    rh_intervals_remove(&table, &ending->range);
    pthread_cond_broadcast(&range_gone);
    pthread_mutex_unlock(&table_lock);
    free(ending);
    return status;
}

static rh_status unlock(void *address) {
    pthread_mutex_lock(&table_lock);
    locked_range *found = find_settled_locked(address, 1);
    const bool last = found != NULL && --found->count == 0;
    pthread_mutex_unlock(&table_lock);
    if (found == NULL && !is_open_already(address, 1))
        return rh_fail(RH_NOT_REGISTERED, "%p is not locked", address);
    return last ? end_range(found) : RH_OK;
}

hsa_status_t hsa_amd_memory_lock(void *host_ptr, size_t size, hsa_agent_t *agents, int agent_count,
                                 void **agent_ptr) {
    RH_HSA_ENTER();
    RH_HSA_NEED(host_ptr);
    RH_HSA_NEED(agent_ptr);
    *agent_ptr = NULL;
    RH_HSA_CHECK(size > 0 && size <= RH_MAX_BYTES, INVALID_ARGUMENT, "size = %zu fits no range",
                 size);
    RH_HSA_CHECK(agent_count > 0 || (agent_count == 0 && agents == NULL), INVALID_ARGUMENT,
                 "agent_count = %d does not fit the list", agent_count);
    RH_HSA_TRY(rh_agents_find(__func__, (uint32_t)agent_count, agents, &(rh_agent_set){0}));
    RH_HSA_TRY(rh_hsa_result(__func__, lock(host_ptr, size)));
    return RH_HSA_PUT(agent_ptr, void *, host_ptr); // Agents use the host's own addresses.
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents,
                                         int agent_count, hsa_amd_memory_pool_t pool,
                                         uint32_t flags, void **agent_ptr) {
    rh_hsa_pool found;
    RH_HSA_TRY(rh_hsa_pool_find(__func__, pool, &found));
    RH_HSA_CHECK(found.device == NULL, INVALID_MEMORY_POOL, "the pool is not the CPU agent's");
    RH_HSA_CHECK(flags == 0, INVALID_ARGUMENT, "flags = %#x is not 0", flags);
    return hsa_amd_memory_lock(host_ptr, size, agents, agent_count, agent_ptr);
}

hsa_status_t hsa_amd_memory_unlock(void *host_ptr) {
    RH_HSA_ENTER();
    RH_HSA_NEED(host_ptr);
    return rh_hsa_result(__func__, unlock(host_ptr));
}

hsa_status_t hsa_memory_register(void *ptr, size_t size) {
    RH_HSA_ENTER();
    RH_HSA_CHECK(size > 0 || ptr == NULL, INVALID_ARGUMENT, "size is 0");
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_deregister(void *ptr, size_t size) {
    (void)ptr;
    (void)size;
    return rh_hsa_enter(__func__);
}

hsa_status_t hsa_memory_assign_agent(void *ptr, hsa_agent_t agent, hsa_access_permission_t access) {
    RH_HSA_TRY(rh_agent_find(__func__, agent, &(rh_device *){NULL}));
    RH_HSA_NEED(ptr);
    RH_HSA_CHECK(access >= HSA_ACCESS_PERMISSION_RO && access <= HSA_ACCESS_PERMISSION_RW,
                 INVALID_ARGUMENT, "access = %u is unknown", access);
    return HSA_STATUS_SUCCESS;
}
