#include "base/settings.h"

#include "base/size.h"
#include "base/util.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VALUE_BYTES 256
#define SMALLEST_DEVICE_BYTES (2 * RH_MIB)

typedef struct {
    const char *word;
    int value;
} choice;

static const choice *find_choice(const char *text, const choice *choices) {
    for (; choices->word != NULL; choices++)
        if (strcmp(text, choices->word) == 0)
            return choices;
    return NULL;
}

// A number from 0 to RH_MAX_DEVICES, or -1.
static int read_index(const char **text) {
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end;
    const unsigned long value = strtoul(*text, &end, 10);
    *text = end + strspn(end, " ");
    return value <= RH_MAX_DEVICES ? (int)value : -1;
}

static rh_status read_switch(const char *text, bool *out) {
    static const choice choices[] = {{"0", 0},  {"off", 0},  {"false", 0}, {"no", 0}, {"1", 1},
                                     {"on", 1}, {"true", 1}, {"yes", 1},   {0}};
    const choice *found = find_choice(text, choices);
    if (found == NULL)
        return rh_fail(RH_BAD_SETTING, "'%s' is neither 0 nor 1", text);
    *out = found->value;
    return RH_OK;
}

static rh_status read_log(const char *text, rh_settings *settings) {
    static const choice choices[] = {{"error", RH_LOG_ERROR}, {"info", RH_LOG_INFO},
                                     {"2", RH_LOG_INFO},      {"debug", RH_LOG_DEBUG},
                                     {"3", RH_LOG_DEBUG},     {0}};
    const choice *found = find_choice(text, choices);
    bool on = true; // Whoever mistypes this one wants a log, and should find the mistake in it.
    const bool known = found != NULL || read_switch(text, &on) == RH_OK;
    settings->log_level = on ? RH_LOG_ERROR : RH_LOG_OFF;
    if (found != NULL)
        settings->log_level = (rh_log_level)found->value;
    return known ? RH_OK : rh_fail(RH_BAD_SETTING, "'%s' is not off, error, info or debug", text);
}

static rh_status read_devices(const char *text, rh_settings *settings) {
    static const choice choices[] = {
        {"auto", RH_DEVICES_AUTO}, {"cuda", RH_DEVICES_CUDA}, {"cpu", RH_DEVICES_CPU}, {0}};
    const choice *found = find_choice(text, choices);
    if (found != NULL) {
        settings->devices = (rh_device_choice)found->value;
        return RH_OK;
    }
    if (strncmp(text, "cpu:", strlen("cpu:")) != 0)
        return rh_fail(RH_BAD_SETTING, "'%s' is not auto, cuda, cpu or cpu:N", text);
    const char *rest = text + strlen("cpu:");
    const int count = read_index(&rest);
    if (count < 1 || *rest != '\0')
        return rh_fail(RH_BAD_SETTING, "in '%s', N must be from 1 to %d", text, RH_MAX_DEVICES);
    settings->devices = RH_DEVICES_CPU;
    settings->cpu_device_count = count;
    return RH_OK;
}

static rh_status read_device_memory(const char *text, rh_settings *settings) {
    size_t bytes;
    RH_TRY(rh_size_parse(text, &bytes));
    if (bytes < SMALLEST_DEVICE_BYTES || bytes > RH_MAX_BYTES)
        return rh_fail(RH_BAD_SETTING, "'%s' is not between 2 MiB and 128 TiB", text);
    settings->cpu_device_bytes = bytes;
    return RH_OK;
}

// To ROCm, a bare number here is in MiB.
static rh_status read_hidden_memory(const char *text, rh_settings *settings) {
    char with_unit[VALUE_BYTES + 1];
    const bool bare = text[strspn(text, "0123456789.")] == '\0';
    (void)snprintf(with_unit, sizeof with_unit, "%s%s", text, bare ? "m" : "");
    return rh_size_parse(with_unit, &settings->hidden_bytes);
}

static rh_status read_cpu_isa(const char *text, rh_settings *settings) {
    static const choice choices[] = {{"auto", RH_CPU_AVX512},
                                     {"avx512", RH_CPU_AVX512},
                                     {"avx2", RH_CPU_AVX2},
                                     {"x86-64", RH_CPU_X86_64},
                                     {0}};
    const choice *found = find_choice(text, choices);
    if (found == NULL)
        return rh_fail(RH_BAD_SETTING, "'%s' is not auto, avx512, avx2 or x86-64", text);
    settings->cpu_isa = (rh_cpu_isa)found->value;
    return RH_OK;
}

static rh_status read_svm(const char *text, rh_settings *settings) {
    return read_switch(text, &settings->defer_pinning);
}

static rh_status read_direct(const char *text, rh_settings *settings) {
    return read_switch(text, &settings->direct);
}

// As in HIP, the list ends at its first entry that names no device, so `-1` hides them all.
// A second list chooses among the devices that the first one left.
static rh_status read_visible(const char *text, rh_settings *settings) {
    const rh_settings before = *settings;
    const int choices = before.hides_devices ? before.visible_count : RH_MAX_DEVICES;
    settings->hides_devices = true;
    settings->visible_count = 0;
    do {
        int index = read_index(&text);
        if (index < 0 || index >= choices || (*text != ',' && *text != '\0'))
            break;
        index = before.hides_devices ? before.visible[index] : index;
        bool repeated = false;
        for (int i = 0; i < settings->visible_count; i++)
            repeated |= settings->visible[i] == index;
        if (!repeated)
            settings->visible[settings->visible_count++] = index;
    } while (*text++ == ',');
    return RH_OK;
}

// Schedulers set this and NVIDIA's variable to the same list, which must not be applied twice.
static rh_status read_rocr_visible(const char *text, rh_settings *settings) {
    return getenv("CUDA_VISIBLE_DEVICES") != NULL ? RH_OK : read_visible(text, settings);
}

static rh_status read_xnack(const char *text, rh_settings *settings) {
    return read_switch(text, &settings->pageable_access);
}

// Lowers the case and drops the space around the value.
static rh_status normalise(const char *raw, char out[VALUE_BYTES]) {
    while (isspace((unsigned char)*raw))
        raw++;
    size_t length = strlen(raw);
    while (length > 0 && isspace((unsigned char)raw[length - 1]))
        length--;
    if (length >= VALUE_BYTES)
        return rh_fail(RH_BAD_SETTING, "the value is longer than %d bytes", VALUE_BYTES - 1);
    for (size_t i = 0; i < length; i++) // Not tolower, which a Turkish locale changes.
        out[i] = (char)(raw[i] >= 'A' && raw[i] <= 'Z' ? raw[i] - 'A' + 'a' : raw[i]);
    out[length] = '\0';
    return RH_OK;
}

void rh_settings_read(rh_settings *out) {
    static const struct {
        const char *name;
        rh_status (*read)(const char *text, rh_settings *settings);
    } variables[] = {
        {"ROSEHIP_LOG", read_log},
        {"ROSEHIP_DEVICES", read_devices},
        {"ROSEHIP_DEVICE_MEMORY", read_device_memory},
        {"ROSEHIP_CPU_ISA", read_cpu_isa},
        {"ROSEHIP_DIRECT", read_direct},
        {"HSA_USE_SVM", read_svm},
        {"HSA_XNACK", read_xnack},
        {"HIP_HIDDEN_FREE_MEM", read_hidden_memory},
        {"ROCR_VISIBLE_DEVICES", read_rocr_visible},
        {"HIP_VISIBLE_DEVICES", read_visible},
    };
    *out = (rh_settings){.cpu_device_count = 1, .defer_pinning = true};
    for (size_t i = 0; i < RH_COUNT(variables); i++) {
        const char *raw = getenv(variables[i].name);
        char text[VALUE_BYTES] = "";
        rh_status status = normalise(raw == NULL ? "" : raw, text);
        if (text[0] != '\0')
            status = variables[i].read(text, out);
        if (status != RH_OK && out->problem[0] == '\0')
            (void)snprintf(out->problem, sizeof out->problem, "%s: %.400s", variables[i].name,
                           rh_failure_text());
    }
    out->defer_pinning &= !out->direct;
}

static rh_settings settings;

// The first call may be the logging of a failure, whose text must survive.
static void read_once(void) {
    char text[RH_MESSAGE_BYTES];
    memcpy(text, rh_failure_text(), sizeof text);
    rh_settings_read(&settings);
    (void)rh_fail(RH_OK, "%s", text);
}

const rh_settings *rh_settings_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_once);
    return &settings;
}
