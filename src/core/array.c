// Arrays, as plain device allocations with a record beside them.
#include "core/array.h"

#include "core/memory.h"
#include "core/state.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Taken before the handles' lock.
static rh_link arrays = RH_LIST_INIT(arrays);

static rh_status check_shape(const rh_array_shape *shape) {
    if (shape->width > 0 &&
        rh_max(shape->width, rh_max(shape->height, shape->depth)) <= RH_ARRAY_MAX_SIDE)
        return RH_OK;
    return rh_fail(RH_BAD_ARGUMENT, "an array of %zu x %zu x %zu has no width, or a side above %d",
                   shape->width, shape->height, shape->depth, RH_ARRAY_MAX_SIDE);
}

rh_status rh_array_create(rh_device *device, const rh_array_shape *shape, rh_array **out) {
    RH_TRY(check_shape(shape));
    const size_t pitch = shape->width * shape->element_bytes;
    const size_t slice = pitch * rh_max(shape->height, 1);
    rh_array *array = malloc(sizeof *array);
    if (array == NULL)
        return rh_out_of_records();
    void *base;
    rh_status status =
        rh_memory_alloc(device, RH_MEM_DEVICE, slice * rh_max(shape->depth, 1), 0, NULL, &base);
    if (status != RH_OK)
        goto free_record;
    *array = (rh_array){.device = device, .shape = *shape, .memory = {base, pitch, slice}};
    if ((status = rh_handle_create(RH_HANDLE_ARRAY, array, &array->handle)) != RH_OK)
        goto free_memory;
    pthread_mutex_lock(&lock);
    rh_list_append(&arrays, &array->link);
    pthread_mutex_unlock(&lock);
    *out = array;
    return RH_OK;
free_memory:
    rh_memory_free_unused(base, RH_KIND_BIT(RH_MEM_DEVICE));
free_record:
    free(array);
    return status;
}

static rh_status unknown(const void *handle) {
    return rh_fail(RH_BAD_HANDLE, "%p is not a live array", handle);
}

rh_status rh_array_find(const void *handle, rh_array **out) {
    *out = rh_handle_find(RH_HANDLE_ARRAY, handle);
    return *out != NULL ? RH_OK : unknown(handle);
}

// Ends the record, and gives the address of its memory.
static void *forget_locked(const void *handle) {
    rh_array *array = rh_handle_destroy(RH_HANDLE_ARRAY, handle);
    if (array == NULL)
        return NULL;
    void *base = array->memory.base;
    rh_list_remove(&array->link);
    free(array);
    return base;
}

rh_status rh_array_destroy(const void *handle) {
    rh_array *array;
    RH_TRY(rh_fault());
    RH_TRY(rh_array_find(handle, &array));
    const rh_allocation memory = rh_memory_find(array->memory.base);
    RH_TRY(rh_memory_wait_for_users(&memory)); // First, so that a failure keeps the handle.
    pthread_mutex_lock(&lock);
    void *base = forget_locked(handle);
    pthread_mutex_unlock(&lock);
    return base != NULL ? rh_memory_free_unused(base, RH_KIND_BIT(RH_MEM_DEVICE)) : unknown(handle);
}

void rh_arrays_reset(const rh_device *device) {
    pthread_mutex_lock(&lock);
    RH_LIST_EACH (link, &arrays) {
        const rh_array *array = RH_CONTAINER(link, rh_array, link);
        if (array->device == device)
            forget_locked(array->handle);
    }
    pthread_mutex_unlock(&lock);
}
