// What a test can learn of its own process, and pages that it maps for itself.
#include "support/process.h"

#include "support/pattern.h"
#include "support/test.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t test_proc_number(const char *file, const char *label) {
    FILE *stream = fopen(file, "re");
    RH_REQUIRE(stream != NULL, "cannot open %s", file);
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, stream) != NULL)
        found = strncmp(line, label, strlen(label)) == 0;
    fclose(stream);
    if (!found)
        test_skip("this kernel's /proc lacks a figure");
    return strtoul(line + strlen(label), NULL, 10);
}

size_t test_resident_bytes(void) {
    return test_proc_number("/proc/self/status", "VmRSS:") * KIB;
}

size_t test_thread_count(void) {
    return test_proc_number("/proc/self/status", "Threads:");
}

size_t test_descriptor_count(void) {
    glob_t found;
    RH_REQUIRE(glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found) == 0, "no descriptors");
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

void test_need_host_memory(size_t size) {
    if (test_proc_number("/proc/meminfo", "MemAvailable:") * KIB < size)
        test_skip("the machine has too little memory");
}

uint8_t *test_map(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    RH_REQUIRE(pages != MAP_FAILED, "cannot map %zu bytes", size);
    return pages;
}

uint8_t *test_map_file(void *address, size_t size, int protection, uint64_t seed) {
    const int file = memfd_create("test file", MFD_CLOEXEC);
    RH_REQUIRE(file >= 0 && ftruncate(file, (off_t)size) == 0, "cannot make a file");
    const int flags = MAP_SHARED | (address != NULL ? MAP_FIXED : 0);
    void *pages = mmap(address, size, PROT_READ | PROT_WRITE, flags, file, 0);
    RH_REQUIRE(pages != MAP_FAILED, "cannot map the file");
    test_pattern_write(pages, size, seed);
    RH_REQUIRE(mprotect(pages, size, protection) == 0, "cannot protect the file's pages");
    close(file);
    return pages;
}

typedef struct {
    pthread_t thread;
    void (*body)(size_t thread);
    size_t number;
} runner;

static void *run_body(void *argument) {
    const runner *self = argument;
    self->body(self->number);
    return NULL;
}

void test_run_threads(void (*body)(size_t thread), size_t count) {
    runner *runners = calloc(count, sizeof *runners);
    RH_REQUIRE(runners != NULL, "no memory for %zu threads", count);
    for (size_t i = 0; i < count; i++) {
        runners[i] = (runner){.body = body, .number = i};
        RH_REQUIRE(pthread_create(&runners[i].thread, NULL, run_body, &runners[i]) == 0,
                   "cannot start thread %zu", i);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(runners[i].thread, NULL);
    free(runners);
}
