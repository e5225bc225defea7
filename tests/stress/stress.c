// 64 threads mix every kind of call, with the data checked. TEST_SECONDS says for how long, and
// TEST_SEED chooses the work. The runner's --timeout must be longer.
#include "support/hip_test.h"
#include "support/model.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>

#define THREAD_COUNT 64
#define DEFAULT_SECONDS 3
// A shorter run does too little to show a leak.
#define SECONDS_TO_JUDGE_MEMORY 20
// The runtime's idle caches have gone by then.
#define SETTLING_MS 3000
// malloc's arenas keep some 20 MiB of freed pages, so the resident size shows only large leaks.
#define MOST_RESIDENT_GROWTH (64 * MIB)
#define MOST_ALLOCATED_GROWTH (4 * MIB)

static double deadline;
static uint64_t phase_seed;
static atomic_size_t rounds;
static test_buffer *_Atomic mailboxes[16];

static void check_and_destroy(test_buffer *block) {
    if (block == NULL)
        return;
    EXPECT_PATTERN(block->bytes, block->size, (uintptr_t)block);
    test_buffer_destroy(*block);
    free(block);
}

// One thread fills a block, and another checks and frees it.
static void pass_a_block(uint64_t *random) {
    test_buffer *block = malloc(sizeof *block);
    RH_REQUIRE(block != NULL, "no memory");
    *block = test_buffer_create((test_kind)test_random_below(random, TEST_KIND_COUNT),
                                test_random_size(random, 6 * MIB));
    test_write_pattern(block->bytes, block->size, (uintptr_t)block);
    check_and_destroy(
        atomic_exchange(&mailboxes[test_random_below(random, RH_COUNT(mailboxes))], block));
}

static void follow_the_model(uint64_t *random) {
    test_model_run((test_model_plan){test_random(random), 40, 64 * KIB, test_device_count()});
}

static void use_a_pool(uint64_t *random) {
    const size_t size = test_random_size(random, 2 * MIB);
    hipMemPool_t pool = test_pool_create(0);
    void *block;
    HIP_OK(hipMallocFromPoolAsync(&block, size, pool, hipStreamPerThread));
    test_write_pattern(block, size, size);
    EXPECT_PATTERN(block, size, size);
    HIP_OK(hipMemsetAsync(block, 0, size, hipStreamPerThread));
    HIP_OK(hipFreeAsync(block, hipStreamPerThread));
    HIP_OK(hipMemPoolDestroy(pool));
}

static void use_virtual_memory(uint64_t *random) {
    const size_t size = test_random_size(random, 64) * TEST_PAGE_BYTES;
    uint8_t *base = test_reserve(size);
    test_map_new(base, size);
    HIP_OK(test_set_access(base, size, hipMemAccessFlagsProtReadWrite));
    test_write_pattern(base, size, size);
    EXPECT_PATTERN(base, size, size);
    test_unmap_and_free(base, size);
}

static void work(size_t thread) {
    static void (*const jobs[])(uint64_t *) = {pass_a_block,     pass_a_block, follow_the_model,
                                               follow_the_model, use_a_pool,   use_virtual_memory};
    uint64_t random = phase_seed + thread;
    do {
        jobs[test_random_below(&random, RH_COUNT(jobs))](&random);
        rounds++;
    } while (test_seconds() < deadline && !test_has_complaints());
}

static void run_phase(double seconds, uint64_t *seed) {
    deadline = test_seconds() + seconds;
    phase_seed = test_random(seed);
    test_run_threads(work, THREAD_COUNT);
    for (size_t i = 0; i < RH_COUNT(mailboxes); i++)
        check_and_destroy(atomic_exchange(&mailboxes[i], NULL));
    HIP_OK(hipDeviceSynchronize());
}

typedef struct {
    size_t resident, allocated;
} footprint;

static footprint settled_footprint(void) {
    test_sleep_ms(SETTLING_MS);
    malloc_trim(0);
    return (footprint){test_resident_bytes(), mallinfo2().uordblks};
}

RH_TEST_ALONE(sixty_four_threads_keep_their_data_and_leak_nothing) {
    const char *text = getenv("TEST_SECONDS");
    const double seconds = text != NULL ? strtod(text, NULL) : DEFAULT_SECONDS;
    const bool judges_memory = seconds >= SECONDS_TO_JUDGE_MEMORY && !TEST_SANITIZED;
    if (judges_memory) { // Or each of malloc's arenas keeps megabytes of this test's own buffers.
        mallopt(M_TRIM_THRESHOLD, 128 * KIB);
        mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    }
    uint64_t seed = test_seed();
    run_phase(seconds / 4, &seed);
    const size_t descriptors = test_descriptor_count();
    const footprint early = judges_memory ? settled_footprint() : (footprint){0};
    run_phase(seconds * 3 / 4, &seed);
    RH_EXPECT(test_descriptor_count() <= descriptors, "descriptors leak");
    test_note("%zu rounds", rounds);
    if (!judges_memory)
        return;
    const footprint late = settled_footprint();
    test_note("%zu rounds; at rest after a quarter, and at the end: %zu and %zu MiB resident, "
              "%zu and %zu KiB allocated",
              rounds, early.resident / MIB, late.resident / MIB, early.allocated / KIB,
              late.allocated / KIB);
    RH_EXPECT(late.resident < early.resident + MOST_RESIDENT_GROWTH,
              "%zu MiB are resident, from %zu", late.resident / MIB, early.resident / MIB);
    if (test_running_on() != TEST_ON_REAL_GPU) // The driver allocates too.
        RH_EXPECT(late.allocated < early.allocated + MOST_ALLOCATED_GROWTH,
                  "%zu KiB are allocated, from %zu", late.allocated / KIB, early.allocated / KIB);
}
