// Runs gnuplot on a script, and reads what it drew.
#include "report/gnuplot.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/command.h"

// gnuplot's standard input, output and error are files in memory, so nothing waits on a pipe.
#define STREAM_COUNT 3

static char *read_all(int file) {
    const off_t size = lseek(file, 0, SEEK_END);
    char *text = command_allocate(size > 0 ? (size_t)size + 1 : 1, 1);
    if (size > 0 && pread(file, text, (size_t)size, 0) != size)
        text[0] = '\0';
    return text;
}

static rh_status run_gnuplot(const int files[STREAM_COUNT]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, files[i], i);
    char *arguments[] = {"gnuplot", "--default-settings", NULL};
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return rh_fail(RH_NOT_FOUND, "cannot run gnuplot (Debian's gnuplot-nox): %s",
                       strerror(error));
    int exit_status = 0;
    if (waitpid(child, &exit_status, 0) == child && exit_status == 0)
        return RH_OK; // It may have warned of harmless things, such as an axis with one value.
    char *messages = read_all(files[STDERR_FILENO]);
    const char *cause = strstr(messages, "line ");
    const rh_status status =
        rh_fail(RH_SYSTEM_ERROR, "gnuplot failed: %s", cause != NULL ? cause : messages);
    free(messages);
    return status;
}

static rh_status read_svg(int file, char **svg) {
    char *text = read_all(file);
    const char *element = strstr(text, "<svg");
    if (element == NULL) {
        free(text);
        return rh_fail(RH_SYSTEM_ERROR, "gnuplot drew nothing");
    }
    *svg = memmove(text, element, strlen(element) + 1);
    return RH_OK;
}

static rh_status draw_script(const char *script, size_t size, char **svg) {
    int files[STREAM_COUNT];
    int count = 0;
    while (count < STREAM_COUNT && (files[count] = memfd_create("gnuplot", MFD_CLOEXEC)) >= 0)
        count++;
    rh_status status = RH_OK;
    if (count < STREAM_COUNT || pwrite(files[STDIN_FILENO], script, size, 0) != (ssize_t)size)
        status = rh_fail(RH_SYSTEM_ERROR, "cannot make a file in memory: %s", strerror(errno));
    else if ((status = run_gnuplot(files)) == RH_OK)
        status = read_svg(files[STDOUT_FILENO], svg);
    while (count > 0)
        close(files[--count]);
    return status;
}

rh_status gnuplot_draw(const plot *what, const result_run *run, char **svg) {
    *svg = NULL;
    char *script = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&script, &size);
    if (stream == NULL)
        return rh_fail(RH_NO_MEMORY, "out of memory");
    const bool has_rows = what->write_script(run, stream);
    fclose(stream);
    const rh_status status = has_rows ? draw_script(script, size, svg) : RH_OK;
    free(script);
    return status;
}
