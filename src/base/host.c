#include "base/host.h"

#include "base/util.h"

#include <cpuid.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// Reads the number that follows `key` at the start of a line, and the one after it. A value that is
// absent, negative or a word such as "max" is SIZE_MAX.
static size_t read_numbers(const char *path, const char *key, size_t *second) {
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return SIZE_MAX;
    size_t value = SIZE_MAX;
    char line[256];
    while (fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end;
        const long long number = strtoll(line + strlen(key), &end, 10);
        if (end != line + strlen(key) && number >= 0)
            value = (size_t)number;
        if (second != NULL)
            *second = strtoul(end, NULL, 10);
        break;
    }
    (void)fclose(file);
    return value;
}

static size_t read_group_file(const char *folder, const char *name, size_t *second) {
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return read_numbers(path, "", second);
}

static size_t group_memory_limit(const char *folder) {
    return rh_min(read_group_file(folder, "memory.max", NULL),
                  read_group_file(folder, "memory.limit_in_bytes", NULL));
}

static size_t group_cpu_limit(const char *folder) {
    size_t period = 0;
    size_t quota = read_group_file(folder, "cpu.max", &period);
    if (quota == SIZE_MAX) {
        quota = read_group_file(folder, "cpu.cfs_quota_us", NULL);
        period = read_group_file(folder, "cpu.cfs_period_us", NULL);
    }
    return quota == SIZE_MAX || period == 0 ? SIZE_MAX : rh_max(quota / period, 1);
}

// The least limit over this process's cgroups and their ancestors, in both cgroup versions.
static size_t least_group_limit(const char *controller, size_t (*limit_of)(const char *folder)) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (groups == NULL)
        return SIZE_MAX;
    size_t least = SIZE_MAX;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, groups) != NULL) {
        char *rest = line;
        (void)strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        const char *path = strsep(&rest, "\n");
        if (path == NULL || (controllers[0] != '\0' && strstr(controllers, controller) == NULL))
            continue;
        char folder[PATH_MAX + 32];
        (void)snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", controllers, path);
        for (; strlen(folder) >= strlen("/sys/fs/cgroup"); *strrchr(folder, '/') = '\0')
            least = rh_min(least, limit_of(folder));
    }
    (void)fclose(groups);
    return least;
}

void rh_host_cpu_set(cpu_set_t *out) {
    if (sched_getaffinity(getpid(), sizeof *out, out) != 0)
        CPU_ZERO(out);
}

uint32_t rh_host_cpu_count(void) {
    cpu_set_t set;
    rh_host_cpu_set(&set);
    const long count = CPU_COUNT(&set) > 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)rh_min((size_t)count, least_group_limit("cpu", group_cpu_limit));
}

size_t rh_host_idle_cpus(void) {
    static atomic_size_t online;
    if (online == 0)
        online = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    cpu_set_t set;
    rh_host_cpu_set(&set);
    FILE *file = (size_t)CPU_COUNT(&set) < online ? NULL : fopen("/proc/loadavg", "re");
    if (file == NULL)
        return online;
    char running[16] = "0"; // The fourth field starts with the threads that want a CPU.
    (void)fscanf(file, "%*s %*s %*s %15s", running);
    (void)fclose(file);
    return online - rh_min(strtoul(running, NULL, 10), online);
}

size_t rh_host_memory_total(void) {
    return rh_min((size_t)sysconf(_SC_PHYS_PAGES) * RH_PAGE_BYTES,
                  least_group_limit("memory", group_memory_limit));
}

size_t rh_host_memory_available(void) {
    const size_t kibibytes = read_numbers("/proc/meminfo", "MemAvailable:", NULL);
    const size_t own = read_numbers("/proc/self/status", "RssAnon:", NULL);
    const size_t total = rh_host_memory_total();
    const size_t room = own == SIZE_MAX ? total : total - rh_min(total, own * RH_KIB);
    return kibibytes == SIZE_MAX ? room : rh_min(room, kibibytes * RH_KIB);
}

bool rh_host_allows_file(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

typedef struct {
    size_t shared_bytes;
    bool demotes_lines;
} cache_facts;

static cache_facts known_caches;

static void ask_about_caches(void) {
    unsigned unused;
    unsigned features = 0;
    __get_cpuid_count(7, 0, &unused, &unused, &features, &unused);
    known_caches.demotes_lines = (features & bit_CLDEMOTE) != 0;
    known_caches.shared_bytes =
        rh_clamp((size_t)sysconf(_SC_LEVEL3_CACHE_SIZE), RH_MIB, 64 * RH_MIB);
}

// Once, since asking the processor traps in a virtual machine.
static cache_facts caches(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_about_caches);
    return known_caches;
}

size_t rh_host_shared_cache_bytes(void) {
    return caches().shared_bytes;
}

bool rh_host_demotes_lines(void) {
    return caches().demotes_lines;
}

void rh_host_cpu_name(char *out, size_t size) {
    unsigned words[13] = {0};
    for (unsigned leaf = 0; leaf < 3; leaf++) {
        unsigned *part = &words[(size_t)4 * leaf];
        __get_cpuid(0x80000002 + leaf, &part[0], &part[1], &part[2], &part[3]);
    }
    const char *name = (const char *)words + strspn((const char *)words, " ");
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    (void)snprintf(out, size, "%.*s", length > 0 ? (int)length : 3, length > 0 ? name : "CPU");
}
