// Lowers a program for each target, side by side. Each gets a process, and so a module, of its own.
#include "lower/lower.h"

#include "lower/image.h"
#include "lower/ptx.h"
#include "lower/target.h"
#include "lower/threads.h"
#include "support/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void write_ptx_object(const program *self, const char *path) {
    LLVMModuleRef module = target_new_data_module();
    image_define_ptx(self, module, ptx_lower(self));
    target_write_data(module, path);
}

list lower_to_objects(const list *units, const lower_options *options) {
    const program self = program_load(units, options);
    list paths = {0};
    LIST_ADD(&paths, scratch_path("threads.o"), scratch_path("ptx.o"));
    pid_t children[2];
    for (size_t job = 0; job < paths.count; job++) {
        if ((children[job] = process_fork()) != 0)
            continue;
        if (job == 0)
            threads_write_object(&self, false, paths.items[0]);
        else
            write_ptx_object(&self, paths.items[1]);
        _exit(EXIT_SUCCESS);
    }
    for (size_t job = 0; job < paths.count; job++)
        process_require(children[job]);
    return paths;
}

void lower_to_ptx(const lower_unit *unit, const lower_options *options, const char *path) {
    list units = {0};
    list_add(&units, unit);
    const program self = program_load(&units, options);
    const char *ptx = ptx_lower(&self);
    file_write(path, (bytes){ptx, strlen(ptx)});
}
