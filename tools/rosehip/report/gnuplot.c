// Runs gnuplot on a script, and reads what it drew.
#include "report/gnuplot.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static rh_status run_gnuplot(FILE *script, FILE *drawing, FILE *messages) {
    rewind(script);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(drawing), STDOUT_FILENO);
    // It warns of harmless things, such as an axis with one value.
    posix_spawn_file_actions_adddup2(&actions, fileno(messages), STDERR_FILENO);
    char *arguments[] = {"gnuplot", "--default-settings", NULL};
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return rh_fail(RH_NOT_FOUND, "cannot run gnuplot (Debian's gnuplot-nox): %s",
                       strerror(error));
    int status = 0;
    if (waitpid(child, &status, 0) == child && status == 0)
        return RH_OK;
    char line[RH_MESSAGE_BYTES / 2] = "";
    rewind(messages);
    while (fscanf(messages, " %255[^\n]", line) == 1) { // The last line has the cause.
    }
    return rh_fail(RH_SYSTEM_ERROR, "gnuplot failed: %s", line);
}

static rh_status read_svg(FILE *drawing, char **svg) {
    rewind(drawing);
    char *text = NULL;
    size_t capacity = 0;
    const char *element =
        getdelim(&text, &capacity, '\0', drawing) > 0 ? strstr(text, "<svg") : NULL;
    if (element == NULL) {
        free(text);
        return rh_fail(RH_SYSTEM_ERROR, "gnuplot drew nothing");
    }
    *svg = memmove(text, element, strlen(element) + 1);
    return RH_OK;
}

rh_status gnuplot_draw(const plot *what, const result_run *run, char **svg) {
    *svg = NULL;
    enum { SCRIPT, DRAWING, MESSAGES, FILE_COUNT };
    FILE *files[FILE_COUNT] = {NULL};
    rh_status status = RH_OK;
    for (int i = 0; i < FILE_COUNT && status == RH_OK; i++)
        if ((files[i] = tmpfile()) == NULL)
            status = rh_fail(RH_SYSTEM_ERROR, "cannot make a temporary file: %s", strerror(errno));
    if (status == RH_OK && what->write_script(run, files[SCRIPT])) {
        status = run_gnuplot(files[SCRIPT], files[DRAWING], files[MESSAGES]);
        if (status == RH_OK)
            status = read_svg(files[DRAWING], svg);
    }
    for (int i = 0; i < FILE_COUNT && files[i] != NULL; i++)
        fclose(files[i]);
    return status;
}
