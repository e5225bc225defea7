#include "common/text.h"

#include <ctype.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>

void text_set(char *text, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    json_t *valid_utf8 = json_string(text);
    for (unsigned char *byte = (unsigned char *)text; *byte != '\0'; byte++) {
        if (iscntrl(*byte))
            *byte = ' ';
        else if (valid_utf8 == NULL && !isascii(*byte))
            *byte = '?';
    }
    json_decref(valid_utf8);
}
