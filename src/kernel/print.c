// Feeds a kernel's packed arguments to libc's printf, one conversion at a time.
#include "kernel/print.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma clang diagnostic ignored "-Wformat-nonliteral"

// Longer ones are no sensible conversion, and are printed as text.
#define MAX_CONVERSION_BYTES 32
#define MAX_INT_BYTES 11

typedef struct {
    const char *bytes;
    size_t offset;
} argument_list;

typedef union {
    int32_t narrow;
    int64_t wide;
    double real;
    void *pointer;
} argument;

static argument take(argument_list *list, size_t size) {
    argument value = {.wide = 0};
    list->offset = (list->offset + size - 1) & -size;
    if (list->bytes != NULL)
        memcpy(&value, list->bytes + list->offset, size);
    list->offset += size;
    return value;
}

// Copies a conversion, with each star replaced by its argument.
static void fill_stars(const char *text, size_t length, argument_list *list, char *out) {
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '*') {
            *out++ = text[i];
            continue;
        }
        const int32_t value = take(list, sizeof value).narrow;
        if (text[i - 1] == '.' && value < 0) // A negative precision counts as none.
            out--;
        else
            out += sprintf(out, "%d", value);
    }
    *out = '\0';
}

// On AMD a null string prints nothing. This one is empty for %s and for %ls.
static const void *text_or_empty(const void *text) {
    return text != NULL ? text : L"";
}

static void print_conversion(FILE *out, const char *text, size_t length, argument_list *list) {
    char conversion[MAX_CONVERSION_BYTES * MAX_INT_BYTES + 1];
    fill_stars(text, length, list, conversion);
    const char kind = text[length - 1];
    if (kind == '%')
        fputc('%', out);
    else if (kind == 'n')
        take(list, sizeof(void *));
    else if (kind == 's')
        fprintf(out, conversion, text_or_empty(take(list, sizeof(void *)).pointer));
    else if (kind == 'p')
        fprintf(out, conversion, take(list, sizeof(void *)).pointer);
    else if (strchr("aAeEfFgG", kind) != NULL)
        fprintf(out, conversion, take(list, sizeof(double)).real);
    else if (kind != 'c' && strpbrk(conversion, "ljzt") != NULL)
        fprintf(out, conversion, take(list, sizeof(int64_t)).wide);
    else
        fprintf(out, conversion, take(list, sizeof(int32_t)).narrow);
}

// The length of the conversion that starts the text, or 0.
static size_t conversion_length(const char *text) {
    if (*text != '%')
        return 0;
    const size_t last = 1 + strspn(text + 1, "-+ #0123456789.*hljzt");
    const bool known = text[last] != '\0' && strchr("%cdiouxXaAeEfFgGspn", text[last]) != NULL;
    return known && last < MAX_CONVERSION_BYTES ? last + 1 : 0;
}

int rh_kernel_print(const char *format, const char *arguments) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = format == NULL ? NULL : open_memstream(&text, &size);
    if (out == NULL)
        return -1;
    argument_list list = {.bytes = arguments};
    while (*format != '\0') {
        const size_t length = conversion_length(format);
        if (length == 0)
            fputc(*format++, out);
        else
            print_conversion(out, format, length, &list);
        format += length;
    }
    const bool written = fclose(out) == 0 && fwrite(text, 1, size, stdout) == size;
    free(text);
    return written ? (int)size : -1;
}
