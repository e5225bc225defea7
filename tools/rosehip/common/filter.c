#include "common/filter.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/command.h"

// The standard input, output and error are files in memory, so nothing waits on a pipe.
#define STREAM_COUNT 3

static char *read_all(int file) {
    const off_t size = lseek(file, 0, SEEK_END);
    char *text = command_allocate(size > 0 ? (size_t)size + 1 : 1, 1);
    if (size > 0 && pread(file, text, (size_t)size, 0) != size)
        text[0] = '\0';
    return text;
}

static rh_status run(char *const arguments[], const int files[STREAM_COUNT],
                     filter_result *result) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, files[i], i);
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return rh_fail(RH_NOT_FOUND, "cannot run %s: %s", arguments[0], strerror(error));
    *result = (filter_result){0};
    while (waitpid(child, &result->status, 0) < 0 && errno == EINTR) {
    }
    result->output = read_all(files[STDOUT_FILENO]);
    result->messages = read_all(files[STDERR_FILENO]);
    return RH_OK;
}

rh_status filter_run(char *const arguments[], const char *input, size_t size,
                     filter_result *result) {
    int files[STREAM_COUNT];
    int count = 0;
    while (count < STREAM_COUNT && (files[count] = memfd_create(arguments[0], MFD_CLOEXEC)) >= 0)
        count++;
    const rh_status status =
        count == STREAM_COUNT && pwrite(files[STDIN_FILENO], input, size, 0) == (ssize_t)size
            ? run(arguments, files, result)
            : rh_fail(RH_SYSTEM_ERROR, "cannot make a file in memory: %s", strerror(errno));
    while (count > 0)
        close(files[--count]);
    return status;
}

void filter_finish(filter_result *result) {
    free(result->output);
    free(result->messages);
}
