// The fake driver's stream operations on single words.
#include "support/fake_cuda/regions.h"

#include <time.h>

#define POLL_NANOSECONDS 50000

typedef struct {
    fake_work work;
    CUaddress address;
    size_t bytes;
    uint64_t value;
    unsigned condition;
} word_work;

static void *find_word(const word_work *word, const fake_device *device, bool writes) {
    size_t length;
    return fake_can_reach(device, FAKE_BY_KERNEL, word->address, word->bytes, writes)
               ? fake_view(word->address, &length)
               : NULL;
}

// The word is moved to the top of 64 bits, so that one signed comparison serves both widths.
static bool holds(const word_work *word, void *view) {
    const unsigned shift = word->bytes == 4 ? 32 : 0;
    const uint64_t read = word->bytes == 4 ? __atomic_load_n((uint32_t *)view, __ATOMIC_ACQUIRE)
                                           : __atomic_load_n((uint64_t *)view, __ATOMIC_ACQUIRE);
    switch (word->condition) {
    case CU_STREAM_WAIT_VALUE_GEQ: // The driver's comparison is cyclic.
        return (int64_t)((read - word->value) << shift) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ:
        return read == word->value;
    case CU_STREAM_WAIT_VALUE_AND:
        return (read & word->value) != 0;
    default:
        return ~(read | word->value) << shift != 0;
    }
}

static CUresult await_word(fake_work *work, fake_device *device) {
    const word_work *word = (word_work *)work;
    while (device->fault == CUDA_SUCCESS) {
        void *view = find_word(word, device, false);
        FAKE_RULE(view != NULL, FAKE_ILLEGAL_ADDRESS);
        if (holds(word, view))
            break;
        fake_unlock();
        nanosleep(&(struct timespec){0, POLL_NANOSECONDS}, NULL);
        fake_lock();
    }
    return CUDA_SUCCESS;
}

static CUresult write_word(fake_work *work, fake_device *device) {
    const word_work *word = (word_work *)work;
    void *view = find_word(word, device, true);
    FAKE_RULE(view != NULL, FAKE_ILLEGAL_ADDRESS);
    if (word->bytes == 4)
        __atomic_store_n((uint32_t *)view, (uint32_t)word->value, __ATOMIC_RELEASE);
    else
        __atomic_store_n((uint64_t *)view, word->value, __ATOMIC_RELEASE);
    return CUDA_SUCCESS;
}

static CUresult enqueue_word(CUstream stream, word_work word) {
    FAKE_ENTER(FAKE_TAKES);
    const bool writes = word.work.run == write_word;
    FAKE_RULE((uintptr_t)word.address % word.bytes == 0, FAKE_INVALID_VALUE);
    FAKE_RULE(word.condition <= (writes ? 1 : CU_STREAM_WAIT_VALUE_NOR), FAKE_INVALID_VALUE);
    FAKE_RULE(find_word(&word, fake_current, writes) != NULL, FAKE_INVALID_VALUE);
    FAKE_RULE(fake_region_find(word.address, 1)->type != FAKE_MANAGED, FAKE_INVALID_VALUE);
    return fake_enqueue(stream, &word.work, sizeof word);
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUaddress word, uint32_t value, unsigned flags) {
    return enqueue_word(stream, (word_work){{.run = await_word}, word, 4, value, flags});
}

CUresult cuStreamWaitValue64_v2(CUstream stream, CUaddress word, uint64_t value, unsigned flags) {
    return enqueue_word(stream, (word_work){{.run = await_word}, word, 8, value, flags});
}

CUresult cuStreamWriteValue32_v2(CUstream stream, CUaddress word, uint32_t value, unsigned flags) {
    return enqueue_word(stream, (word_work){{.run = write_word}, word, 4, value, flags});
}

CUresult cuStreamWriteValue64_v2(CUstream stream, CUaddress word, uint64_t value, unsigned flags) {
    return enqueue_word(stream, (word_work){{.run = write_word}, word, 8, value, flags});
}
