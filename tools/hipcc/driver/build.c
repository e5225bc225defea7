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

// Runs beside the host pass.
typedef struct {
    pid_t process; // 0 before it starts.
    const char *errors;
    const char *bitcode;
    const char
        *objects; // A response file that names them. For relocatable code, the one object itself.
} device_side;

// As clang names it: in the current folder.
static const char *default_output(const source *file, const char *suffix) {
    const char *name = basename(file->path);
    const char *dot = strrchr(name, '.');
    return text_format("%.*s%s", dot == NULL ? (int)strlen(name) : (int)(dot - name), name, suffix);
}

static bytes run_device_pass(const options *chosen, const source *file, const char *bitcode) {
    list command = clang_for_device(chosen, file);
    LIST_ADD(&command, "-c", "-emit-llvm", "-o", bitcode);
    clang_run(&command);
    return file_read(bitcode);
}

static device_side start_device_side(const options *chosen, const source *file) {
    device_side side = {.errors = scratch_path("errors"),
                        .bitcode = scratch_path("device.bc"),
                        .objects = scratch_path("objects")};
    if ((side.process = process_fork()) != 0)
        return side;
    process_redirect_errors(side.errors);
    const bytes bitcode = run_device_pass(chosen, file, side.bitcode);
    if (!chosen->relocatable) {
        list units = {0};
        list_add(&units, &(lower_unit){lower_unit_id(bitcode), bitcode});
        const list objects = lower_to_objects(&units, &chosen->lowering);
        response_write(side.objects, objects.items);
    }
    _exit(EXIT_SUCCESS);
}

// Its errors wait until now, since the host pass would have shown most of them already.
static void finish_device_side(device_side side) {
    const bool succeeded = process_wait(side.process);
    fputs(file_read(side.errors).data, stderr);
    if (!succeeded)
        _exit(EXIT_FAILURE);
}

// Only a guess, to run both passes at once where both will be needed.
static bool seems_to_have_kernels(const source *file) {
    const char *text = file_try_read(file->path).data;
    return text != NULL && (strstr(text, "__global__") != NULL || strstr(text, "<<<") != NULL);
}

// The host pass writes the output itself, so that dependency and coverage files get its name.
static void run_host_pass(const options *chosen, const source *file, const char *output) {
    list command = clang_for_host(chosen, file);
    LIST_ADD(&command, "-c", "-o", output);
    clang_run(&command);
}

static void compile_hip(const options *chosen, const source *file, const char *output) {
    device_side side = {0};
    if (chosen->relocatable || seems_to_have_kernels(file))
        side = start_device_side(chosen, file);
    run_host_pass(chosen, file, output);
    const bytes host = file_try_read(output);
    if (host.data == NULL) { // Such as /dev/null: only the errors are wanted.
        finish_device_side(side.process != 0 ? side : start_device_side(chosen, file));
        return;
    }
    const char *id = object_registered_unit(host);
    if (id == NULL && !chosen->relocatable) {
        if (side.process != 0)
            process_cancel(side.process);
        return;
    }
    unlink(output); // A failure from here on must not leave half an object.
    if (side.process == 0)
        side = start_device_side(chosen, file);
    list objects = {0};
    LIST_ADD(&objects, scratch_path(default_output(file, ".o")),
             chosen->relocatable ? side.objects : text_format("@%s", side.objects));
    file_write(objects.items[0], host);
    finish_device_side(side);
    if (chosen->relocatable)
        object_write_unit(&(lower_unit){id, file_read(side.bitcode)}, &chosen->lowering,
                          side.objects);
    clang_join_objects(&objects, output);
}

static void compile(const options *chosen, const source *file, const char *output) {
    if (text_equals(file->language, "hip"))
        compile_hip(chosen, file, output);
    else
        run_host_pass(chosen, file, output);
}

static void write_ptx(const options *chosen, const source *file) {
    const lower_unit unit = {.bitcode = run_device_pass(chosen, file, scratch_path("device.bc"))};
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
    LIST_ADD(&command, "-fuse-ld=lld",
             "-Wl,--unresolved-symbols=ignore-all,--noinhibit-exec,--no-fatal-warnings", "-o",
             trial);
    command = response_shorten(&command);
    if (!process_wait(process_start(&command, scratch_path("errors"))))
        return (list){0}; // The real link says why.
    const list units = object_read_units(file_read(trial), &chosen->lowering);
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
