// Sizes and settings, as people type them.
#include "base/settings.h"
#include "base/size.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

RH_TEST(sizes_are_read_in_every_usual_spelling) {
    static const struct {
        const char *text;
        size_t bytes;
    } rows[] = {
        {"0", 0},
        {"4096", 4096},
        {"007", 7},
        {"12 bytes", 12},
        {"4G", 4 * GIB},
        {"4 GiB", 4 * GIB},
        {"4Gi", 4 * GIB},
        {"4gb", 4 * GIB},
        {" \t4g\r\n", 4 * GIB},
        {"1.5M", 1536 * KIB},
        {".5k", 512},
        {"2.K", 2 * KIB},
        {"1T", KIB * GIB},
        {"18446744073709551615", SIZE_MAX},
    };
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        size_t bytes = 1;
        RH_EXPECT(rh_size_parse(rows[i].text, &bytes) == RH_OK && bytes == rows[i].bytes,
                  "'%s' gave %zu", rows[i].text, bytes);
    }
}

RH_TEST(what_is_no_size_is_refused_by_name) {
    static const char *const texts[] = {
        "",
        "G",
        ".",
        "-1",
        "1.5",
        "1,5G",
        "4 G B",
        "4X",
        "0x10",
        "1e3",
        "4G4",
        "16384P",
        "18446744073709551616",
    };
    for (size_t i = 0; i < RH_COUNT(texts); i++) {
        size_t bytes = 1;
        RH_EXPECT(rh_size_parse(texts[i], &bytes) == RH_BAD_ARGUMENT && bytes == 1 &&
                      strstr(rh_failure_text(), texts[i]) != NULL,
                  "'%s' gave %zu", texts[i], bytes);
    }
}

static rh_settings read_only(const char *name, const char *value) {
    rh_settings settings;
    clearenv();
    setenv(name, value, true);
    rh_settings_read(&settings);
    return settings;
}

RH_TEST_ALONE(settings_default_to_the_fast_paths_and_no_log) {
    const rh_settings settings = read_only("ROSEHIP_DEVICES", " ");
    RH_EXPECT(settings.devices == RH_DEVICES_AUTO && settings.log_level == RH_LOG_OFF &&
                  settings.defer_pinning && !settings.direct && !settings.hides_devices &&
                  settings.problem[0] == '\0',
              "a default is wrong");
}

RH_TEST_ALONE(settings_take_any_letter_case) {
    RH_EXPECT(read_only("ROSEHIP_DEVICES", "CUDA").devices == RH_DEVICES_CUDA, "wrong devices");
    RH_EXPECT(read_only("ROSEHIP_DEVICES", "Cpu:64").cpu_device_count == 64, "wrong count");
    RH_EXPECT(read_only("ROSEHIP_LOG", "Debug").log_level == RH_LOG_DEBUG, "wrong level");
    RH_EXPECT(read_only("ROSEHIP_LOG", "1").log_level == RH_LOG_ERROR, "wrong level");
    RH_EXPECT(!read_only("HSA_USE_SVM", "OFF\r").defer_pinning, "pinning is deferred");
    RH_EXPECT(!read_only("ROSEHIP_DIRECT", "1").defer_pinning, "pinning is deferred");
}

RH_TEST_ALONE(the_list_of_visible_devices_ends_at_its_first_bad_entry) {
    static const struct {
        const char *text;
        int count, last;
    } rows[] = {{"2, 0", 2, 0}, {"1,1,3", 2, 3}, {"1,x,2", 1, 1}, {"3,", 1, 3}, {"-1", 0, 0}};
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        const rh_settings settings = read_only("HIP_VISIBLE_DEVICES", rows[i].text);
        const int count = settings.visible_count;
        RH_EXPECT(settings.hides_devices && count == rows[i].count &&
                      (count == 0 || settings.visible[count - 1] == rows[i].last),
                  "'%s' shows %d", rows[i].text, count);
    }
}

RH_TEST_ALONE(a_bad_setting_is_named) {
    char huge[2000] = {0};
    memset(huge, '1', sizeof huge - 1);
    const char *const rows[][2] = {{"ROSEHIP_DEVICES", "cpu:65"},   {"ROSEHIP_DEVICES", "cpu:"},
                                   {"ROSEHIP_DEVICE_MEMORY", "4"},  {"HSA_USE_SVM", "maybe"},
                                   {"ROSEHIP_DEVICE_MEMORY", huge}, {"ROSEHIP_DIRECT", "2"}};
    for (size_t i = 0; i < RH_COUNT(rows); i++) {
        const rh_settings settings = read_only(rows[i][0], rows[i][1]);
        RH_EXPECT(strstr(settings.problem, rows[i][0]) != NULL, "row %zu: %s", i, settings.problem);
    }
}
