#include "base/log.h"

#include "base/settings.h"
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

bool rh_log_enabled(rh_log_level level) {
    return level <= rh_settings_get()->log_level;
}

void rh_log(rh_log_level level, const char *format, ...) {
    if (!rh_log_enabled(level))
        return;
    char text[2 * RH_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "rosehip: %s\n", text); // One call, so threads' lines do not mix.
}
