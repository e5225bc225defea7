// The steps from sources to what the command line asks for.
#include "driver/build.h"

#include "driver/clang.h"
#include "driver/objects.h"
#include "driver/response.h"
#include "support/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    pid_t process; // 0 before it starts.
    const char *bitcode;
    const char *errors;
} device_pass;

// As clang names it: in the current folder.
static const char *default_output(const source *file, const char *suffix) {
    const char *name = basename(file->path);
    const char *dot = strrchr(name, '.');
    return text_format("%.*s%s", dot == NULL ? (int)strlen(name) : (int)(dot - name), name, suffix);
}

static device_pass start_device_pass(const options *chosen, const source *file) {
    device_pass pass = {.bitcode = scratch_path("device.bc"), .errors = scratch_path("errors")};
    list command = clang_for_device(chosen, file);
    LIST_ADD(&command, "-c", "-emit-llvm", "-o", pass.bitcode);
    command = response_shorten(&command);
    pass.process = process_start(&command, pass.errors);
    return pass;
}

// Its errors wait until now, since the host pass would have shown most of them already.
static bytes finish_device_pass(device_pass pass) {
    const bool succeeded = process_wait(pass.process);
    fputs(file_read(pass.errors).data, stderr);
    if (!succeeded)
        _exit(EXIT_FAILURE);
    return file_read(pass.bitcode);
}

// Only a guess, to run both passes at once where both will be needed.
static bool seems_to_have_kernels(const source *file) {
    const char *text = file_try_read(file->path).data;
    return text != NULL && (strstr(text, "__global__") != NULL || strstr(text, "<<<") != NULL);
}

static list device_objects(const options *chosen, const lower_unit *unit) {
    list objects = {0};
    if (chosen->relocatable) {
        list_add(&objects, scratch_path("unit.o"));
        object_write_unit(unit, chosen->lowering.warp_size, objects.items[0]);
        return objects;
    }
    list units = {0};
    list_add(&units, unit);
    return lower_to_objects(&units, &chosen->lowering);
}

// The host pass writes the output itself, so that dependency and coverage files get its name.
static void run_host_pass(const options *chosen, const source *file, const char *output) {
    list command = clang_for_host(chosen, file);
    LIST_ADD(&command, "-c", "-o", output);
    clang_run(&command);
}

static void compile_hip(const options *chosen, const source *file, const char *output) {
    device_pass pass = {0};
    if (chosen->relocatable || seems_to_have_kernels(file))
        pass = start_device_pass(chosen, file);
    run_host_pass(chosen, file, output);
    const bytes host = file_try_read(output); // It may be /dev/null.
    lower_unit unit = {.id = host.data == NULL ? NULL : object_registered_unit(host)};
    if (unit.id == NULL && (!chosen->relocatable || host.data == NULL)) {
        if (pass.process != 0)
            process_cancel(pass.process);
        return;
    }
    unlink(output); // A failure from here on must not leave half an object.
    unit.bitcode = finish_device_pass(pass.process != 0 ? pass : start_device_pass(chosen, file));
    list objects = {0};
    list_add(&objects, scratch_path(default_output(file, ".o")));
    file_write(objects.items[0], host);
    const list more = device_objects(chosen, &unit);
    list_extend(&objects, &more);
    clang_join_objects(&objects, output);
}

static void compile(const options *chosen, const source *file, const char *output) {
    if (text_equals(file->language, "hip"))
        compile_hip(chosen, file, output);
    else
        run_host_pass(chosen, file, output);
}

static void write_ptx(const options *chosen, const source *file) {
    const lower_unit unit = {.bitcode = finish_device_pass(start_device_pass(chosen, file))};
    lower_to_ptx(&unit, &chosen->lowering,
                 chosen->output != NULL ? chosen->output : default_output(file, ".ptx"));
}

static void stop_early(const options *chosen, const source *file) {
    static const char *const flags[] = {
        [STAGE_ASSEMBLY] = "-S", [STAGE_SYNTAX] = "-fsyntax-only", [STAGE_PREPROCESS] = "-E"};
    list command = (chosen->device_only ? clang_for_device : clang_for_host)(chosen, file);
    list_add(&command, flags[chosen->stage]);
    if (chosen->output != NULL)
        LIST_ADD(&command, "-o", chosen->output);
    else if (chosen->stage == STAGE_ASSEMBLY)
        LIST_ADD(&command, "-o", default_output(file, ".s"));
    clang_run(&command);
}

// A trial link gathers the device code of just those objects that the real one will take.
static list link_device_code(options *chosen) {
    const char *trial = scratch_path("trial");
    list command = clang_for_link(chosen);
    LIST_ADD(&command, "-Wl,--unresolved-symbols=ignore-all,--noinhibit-exec,--no-fatal-warnings",
             "-o", trial);
    command = response_shorten(&command);
    if (!process_wait(process_start(&command, scratch_path("errors"))))
        return (list){0}; // The real link says why.
    const list units = object_read_units(file_read(trial), &chosen->lowering.warp_size);
    return units.count == 0 ? units : lower_to_objects(&units, &chosen->lowering);
}

static void link_program(options *chosen) {
    EACH (const source *, file, &chosen->sources) {
        const char *object = scratch_path(default_output(file, ".o"));
        compile(chosen, file, object);
        chosen->link_arguments.items[file->link_position] = (void *)object;
    }
    if (chosen->relocatable) {
        // First, so that a library named later can still supply what they call.
        list arguments = link_device_code(chosen);
        list_extend(&arguments, &chosen->link_arguments);
        chosen->link_arguments = arguments;
    }
    list command = clang_for_link(chosen);
    if (chosen->output != NULL)
        LIST_ADD(&command, "-o", chosen->output);
    command = response_shorten(&command);
    if (process_wait(process_start(&command, NULL)))
        return;
    EACH (const char *, input, &chosen->link_arguments)
        if (!chosen->relocatable && object_has_units(input))
            fail("'%s' has relocatable device code, so give -fgpu-rdc to the link too", input);
    _exit(EXIT_FAILURE);
}

// Both passes have to read it.
static void save_standard_input(source *file) {
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t size = getdelim(&text, &capacity, '\0', stdin);
    file->path = scratch_path("stdin");
    file_write(file->path, (bytes){text != NULL ? text : "", size < 0 ? 0 : (size_t)size});
}

void build(options *chosen) {
    if (chosen->device_only && chosen->stage < STAGE_ASSEMBLY)
        fail("device code alone comes only as PTX: add -S");
    if (chosen->stage != STAGE_LINK && chosen->output != NULL && chosen->sources.count > 1)
        fail("-o names one file, but there are %zu sources", chosen->sources.count);
    if (chosen->stage != STAGE_LINK && chosen->sources.count == 0)
        fail("no input is a source file: name its language with -x");
    EACH (source *, file, &chosen->sources)
        if (text_equals(file->path, "-") && text_equals(file->language, "hip"))
            save_standard_input(file);
    if (chosen->stage == STAGE_LINK) {
        link_program(chosen);
        return;
    }
    EACH (const source *, file, &chosen->sources) {
        if (chosen->stage == STAGE_OBJECT)
            compile(chosen, file, chosen->output ? chosen->output : default_output(file, ".o"));
        else if (chosen->stage == STAGE_ASSEMBLY && chosen->device_only)
            write_ptx(chosen, file);
        else
            stop_early(chosen, file);
    }
}
