// Text from outside, made fit for a terminal and for JSON.
#pragma once

#include <stddef.h>

// Stores text as one printable line of valid UTF-8, cut to fit.
void text_set(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
