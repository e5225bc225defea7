#include "hsa/notes.h"

#include "alloc/heap.h"
#include "core/memory.h"
#include "hsa/runtime.h"

#include <stdlib.h>

typedef struct {
    rh_block_note note;
    uint64_t id; // A block keeps its notes when a pool hands it out again.
    void *ptr;
    hsa_amd_deallocation_callback_t callback; // NULL in the note that holds the user's data.
    void *data;
} attachment;

static void end(rh_block_note *note) {
    const attachment own = *(attachment *)note;
    free(note);
    if (own.callback != NULL)
        own.callback(own.ptr, own.data);
}

static bool is_same(const rh_block_note *note, const attachment *model) {
    const attachment *other = (const attachment *)note;
    return note->end == end && other->id == model->id && other->ptr == model->ptr &&
           other->callback == model->callback;
}

static void read_data(rh_block_note **notes, void *context) {
    attachment *model = context;
    for (const rh_block_note *note = *notes; note != NULL; note = note->next) {
        if (is_same(note, model))
            model->data = ((const attachment *)note)->data;
    }
}

// Leaves those that it takes in a list behind the model.
static void take_same(rh_block_note **notes, void *context) {
    attachment *model = context;
    while (*notes != NULL) {
        rh_block_note *note = *notes;
        if (is_same(note, model)) {
            *notes = note->next;
            note->next = model->note.next;
            model->note.next = note;
        } else {
            notes = &note->next;
        }
    }
}

// Returns whether there was any.
static bool remove_same(attachment model) {
    rh_heap_edit_notes(model.ptr, take_same, &model);
    for (rh_block_note *note = model.note.next, *next; note != NULL; note = next) {
        next = note->next;
        free(note);
    }
    return model.note.next != NULL;
}

static rh_status attach(attachment model) {
    attachment *made = malloc(sizeof *made);
    if (made == NULL)
        return rh_out_of_records();
    *made = model;
    made->note.end = end;
    if (rh_heap_add_note(model.ptr, &made->note))
        return RH_OK;
    free(made);
    return rh_fail(RH_NOT_FOUND, "%p is in no block of a pool", model.ptr);
}

void *rh_hsa_user_data(const rh_allocation *allocation) {
    attachment model = {.id = allocation->id, .ptr = allocation->base};
    rh_heap_edit_notes(allocation->base, read_data, &model);
    return model.data;
}

hsa_status_t hsa_amd_pointer_info_set_userdata(const void *ptr, void *data) {
    RH_HSA_ENTER();
    const rh_allocation allocation = rh_memory_find(ptr);
    RH_HSA_CHECK(allocation.origin == RH_ORIGIN_HEAP || allocation.origin == RH_ORIGIN_POOL,
                 INVALID_ARGUMENT, "%p is in no block of a pool", ptr);
    const attachment model = {.id = allocation.id, .ptr = allocation.base, .data = data};
    remove_same(model);
    return rh_hsa_result(__func__, attach(model));
}

hsa_status_t hsa_amd_register_deallocation_callback(void *ptr,
                                                    hsa_amd_deallocation_callback_t callback,
                                                    void *data) {
    RH_HSA_ENTER();
    RH_HSA_NEED(ptr);
    RH_HSA_NEED(callback);
    const rh_allocation allocation = rh_memory_find(ptr);
    RH_HSA_CHECK(allocation.origin == RH_ORIGIN_HEAP, INVALID_ALLOCATION,
                 "%p is in no block of an HSA pool", ptr);
    return rh_hsa_result(
        __func__,
        attach((attachment){.id = allocation.id, .ptr = ptr, .callback = callback, .data = data}));
}

hsa_status_t hsa_amd_deregister_deallocation_callback(void *ptr,
                                                      hsa_amd_deallocation_callback_t callback) {
    RH_HSA_ENTER();
    RH_HSA_NEED(ptr);
    RH_HSA_NEED(callback);
    const attachment model = {.id = rh_memory_find(ptr).id, .ptr = ptr, .callback = callback};
    RH_HSA_CHECK(remove_same(model), INVALID_ARGUMENT, "the callback is not registered at %p", ptr);
    return HSA_STATUS_SUCCESS;
}
