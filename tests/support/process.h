// What a test can learn of its own process, and pages that it maps for itself.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEST_PAGE_BYTES ((size_t)4096)

// Sanitizers reserve terabytes, keep freed memory, and bring threads and handlers of their own.
#define TEST_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))

// The number after a label, such as "Threads:", in a file of /proc. Skips the test without one.
size_t test_proc_number(const char *file, const char *label);
size_t test_resident_bytes(void);
size_t test_thread_count(void);
size_t test_descriptor_count(void);
// Skips the test on a machine that has less than this to spare.
void test_need_host_memory(size_t size);

// Private pages that nothing has touched.
uint8_t *test_map(size_t size);
// A new file that holds a pattern, mapped shared at `address`, or anywhere if that is NULL.
uint8_t *test_map_file(void *address, size_t size, int protection, uint64_t seed);

// Runs `body` on so many threads at once, each given its number, and joins them.
void test_run_threads(void (*body)(size_t thread), size_t count);
