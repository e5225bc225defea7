// Runs gnuplot on a script, and reads what it drew.
#include "report/gnuplot.h"

#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/filter.h"

// A browser would show gnuplot's names for the parts of a plot as tooltips.
static void remove_titles(char *svg) {
    for (char *end;
         (svg = strstr(svg, "<title>")) != NULL && (end = strstr(svg, "</title>")) != NULL;) {
        end += strlen("</title>");
        memmove(svg, end, strlen(end) + 1);
    }
}

// A success may come with harmless warnings, such as of an axis with one value.
static rh_status take_svg(const filter_result *drawn, char **svg) {
    const char *cause = strstr(drawn->messages, "line ");
    char *element = strstr(drawn->output, "<svg");
    if (drawn->status != 0 || element == NULL)
        return rh_fail(RH_SYSTEM_ERROR, "gnuplot failed: %s",
                       cause != NULL ? cause : drawn->messages);
    remove_titles(element);
    *svg = strdup(element);
    return *svg != NULL ? RH_OK : rh_out_of_records();
}

static rh_status draw_script(const char *script, size_t size, char **svg) {
    filter_result drawn;
    rh_status status =
        filter_run((char *[]){"gnuplot", "--default-settings", NULL}, script, size, &drawn);
    if (status != RH_OK)
        return command_fail_in(status, "plots need Debian's gnuplot-nox or the like");
    status = take_svg(&drawn, svg);
    filter_finish(&drawn);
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
