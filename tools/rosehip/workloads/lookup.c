// The workload that looks pointers up among many live allocations.
#include "common/command.h"
#include "workloads/timing.h"

#define BLOCK_BYTES 256

// They last for all the samples of a row, which has a process of its own.
static char **blocks;
static size_t block_count;

// In random order, so that no lookup finds the tables as the last one left them.
static rh_status allocate_blocks(const trial *run) {
    RH_TRY(memory_check_room(run->size * BLOCK_BYTES));
    blocks = command_allocate(run->size, sizeof *blocks);
    uint64_t random = run->seed;
    for (; block_count < run->size; block_count++) {
        void *block = NULL;
        TRY_CALL(Malloc, (&block, BLOCK_BYTES));
        const size_t place = random_next(&random) % (block_count + 1);
        blocks[block_count] = blocks[place];
        blocks[place] = block;
    }
    return RH_OK;
}

static rh_status look_up(void *context, size_t count) {
    (void)context;
    static size_t next;
    for (; count > 0; count--, next++) {
        char *inside = blocks[next % block_count] + next % BLOCK_BYTES;
        union {
            hipPointerAttribute_t fields;
            char room_for_cuda[128]; // Its structure starts alike, and is longer.
        } found = {0};
        TRY_CALL(PointerGetAttributes, (&found.fields, inside));
        if (found.fields.type != hipMemoryTypeDevice || found.fields.devicePointer != inside)
            return rh_fail(RH_WRONG_BYTES, "%p was not found in device memory", (void *)inside);
    }
    return RH_OK;
}

rh_status look_up_pointers(const trial *run, sample *out) {
    if (blocks == NULL)
        RH_TRY(allocate_blocks(run));
    return timing_sample(run, look_up, NULL, out);
}
