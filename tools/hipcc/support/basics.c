// Memory, text, lists and errors for a short-lived tool.
#include "support/basics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) >= 0)
        fprintf(stderr, "hipcc: error: %s\n", text);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(rh_max(count, 1), size);
    if (memory == NULL)
        fail("out of memory");
    return memory;
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail("out of memory");
    return text;
}

bool text_equals(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool text_starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && text_equals(text + strlen(text) - strlen(end), end);
}

bool text_among(const char *text, const char *words) {
    while (*words != '\0') {
        const size_t length = strcspn(words, " *");
        if (strncmp(text, words, length) == 0 && (words[length] == '*' || text[length] == '\0'))
            return true;
        words += length + strspn(words + length, " *");
    }
    return false;
}

void list_add(list *self, const void *item) {
    if (self->count + 1 >= self->capacity) {
        self->capacity = rh_max(2 * self->capacity, 8);
        void **items = reallocarray(self->items, self->capacity, sizeof *items);
        if (items == NULL)
            fail("out of memory");
        self->items = items;
    }
    self->items[self->count++] = (void *)item;
    self->items[self->count] = NULL;
}

void list_extend(list *self, const list *more) {
    EACH (void *, item, more)
        list_add(self, item);
}

void list_add_all(list *self, const void *const *items) {
    for (; *items != NULL; items++)
        list_add(self, *items);
}

list text_split(const char *text, const char *separators) {
    list parts = {0};
    char *rest = text_format("%s", text);
    for (char *part; (part = strsep(&rest, separators)) != NULL;)
        list_add(&parts, part);
    return parts;
}
