#include "check/lines.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "common/command.h"
#include "common/filter.h"
#include "common/text.h"

typedef struct {
    char binary[sizeof((rh_check_frame){0}.binary)];
    char address[24];
} frame_key;

json_t *lines_text(const char *field, size_t size) {
    char text[PATH_MAX];
    text_set(text, sizeof text, "%.*s", (int)size, field);
    return json_string(text);
}

static size_t frame_count(const rh_check_place *place) {
    return rh_min(place->frame_count, RH_CHECK_FRAMES);
}

static frame_key key_of(const rh_check_frame *frame) {
    frame_key key;
    snprintf(key.binary, sizeof key.binary, "%.*s", (int)sizeof key.binary - 1, frame->binary);
    snprintf(key.address, sizeof key.address, "0x%" PRIx64, frame->address);
    return key;
}

void lines_add(line_table *table, const rh_check_place *place) {
    for (size_t i = 0; i < frame_count(place); i++) {
        const frame_key key = key_of(&place->frames[i]);
        if (json_object_get(table->binaries, key.binary) == NULL)
            json_object_set_new_nocheck(table->binaries, key.binary, json_object());
        json_object_set_new(json_object_get(table->binaries, key.binary), key.address, json_null());
    }
}

static void take_answers(const char *text, json_t *addresses) {
    json_error_t end;
    for (json_t *answer; (answer = json_loads(text, JSON_DISABLE_EOF_CHECK, &end)) != NULL;
         text += end.position) {
        json_object_set(addresses, json_string_value(json_object_get(answer, "Address")),
                        json_object_get(answer, "Symbol"));
        json_decref(answer);
    }
}

static bool ask(const char *binary, json_t *addresses) {
    char *questions = command_allocate(json_object_size(addresses), sizeof((frame_key){0}.address));
    char *end = questions;
    const char *address;
    json_t *unused;
    json_object_foreach (addresses, address, unused)
        end = stpcpy(stpcpy(end, address), "\n");
    char *arguments[] = {SYMBOLIZER, "--output-style=JSON", "--no-debuginfod",
                         "--obj",    (char *)binary,        NULL};
    filter_result answers;
    const bool ran = filter_run(arguments, questions, (size_t)(end - questions), &answers) == RH_OK;
    if (ran) {
        take_answers(answers.output, addresses);
        filter_finish(&answers);
    }
    free(questions);
    return ran;
}

void lines_resolve(line_table *table) {
    const char *binary;
    json_t *addresses;
    json_object_foreach (table->binaries, binary, addresses)
        table->unresolved |= !ask(binary, addresses);
}

static bool matches_any(const char *text, const char *const *patterns) {
    while (*patterns != NULL && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

// What hipcc, the sanitizer and the C library put around the program's own code.
static bool is_scaffolding(const char *function, const char *file, int line) {
    static const char *const functions[] = {"*__device_stub__*",  "__wrap_*", "__asan*",
                                            "__sanitizer*",       "__rh_*",   "*__interceptor_*",
                                            "asan_thread_start*", "_start",   NULL};
    // A program may have a function of this name too, and only that has source lines.
    static const char *const kernel_entries[] = {"run_thread", "run_thread.*", NULL};
    static const char *const files[] = {"*/include/hip/*", "*/compiler-rt/*", "*.cpp.o", NULL};
    return matches_any(function, functions) || matches_any(file, files) ||
           (line == 0 && matches_any(function, kernel_entries));
}

// One address stands for several frames where functions were inlined.
static void append_frames(json_t *frames, const frame_key *key, const json_t *symbols) {
    for (size_t i = 0; i < rh_max(json_array_size(symbols), 1); i++) {
        const char *function = "";
        const char *file = "";
        int line = 0;
        json_unpack(json_array_get(symbols, i), "{s:s, s:s, s:i}", "FunctionName", &function,
                    "FileName", &file, "Line", &line);
        if (is_scaffolding(function, file, line))
            continue;
        json_t *frame =
            json_pack("{s:o, s:s}", "binary", lines_text(key->binary, sizeof key->binary),
                      "address", key->address);
        if (*function != '\0')
            json_object_set_new(frame, "function", lines_text(function, strlen(function)));
        if (line != 0) {
            json_object_set_new(frame, "file", lines_text(file, strlen(file)));
            json_object_set_new(frame, "line", json_integer(line));
        }
        json_array_append_new(frames, frame);
    }
}

static bool has_line(const json_t *frame) {
    return json_object_get(frame, "line") != NULL;
}

json_t *lines_of(const line_table *table, const rh_check_place *place) {
    json_t *frames = json_array();
    for (size_t i = 0; i < frame_count(place); i++) {
        const frame_key key = key_of(&place->frames[i]);
        const json_t *addresses = json_object_get(table->binaries, key.binary);
        append_frames(frames, &key, json_object_get(addresses, key.address));
    }
    // What lies above the first source line is a library's, such as memcmp or operator delete.
    size_t first = 0;
    while (first < json_array_size(frames) && !has_line(json_array_get(frames, first)))
        first++;
    for (bool found = first < json_array_size(frames); found && first > 0; first--)
        json_array_remove(frames, 0);
    return frames;
}
