// Memory, text, lists and errors for a short-lived tool: nothing is freed, and an error ends it.
#pragma once

#include "base/util.h"

#include <stdarg.h>

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Zeroed.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
#define NEW(type, count) ((type *)allocate(count, sizeof(type)))

char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool text_equals(const char *a, const char *b);
bool text_starts(const char *text, const char *start);
bool text_ends(const char *text, const char *end);
// Whether the text is one of the words, which spaces separate. A word may end in `*`, for any rest.
bool text_among(const char *text, const char *words);

// Starts zeroed. A null pointer follows the last item.
typedef struct {
    void **items;
    size_t count;
    size_t capacity;
} list;

void list_add(list *self, const void *item);
void list_extend(list *self, const list *more);
#define LIST_ADD(self, ...) list_add_all(self, (const void *const[]){__VA_ARGS__, NULL})
void list_add_all(list *self, const void *const *items);

// The parts between any of the separating characters.
list text_split(const char *text, const char *separators);

// Also visits items that the body adds.
#define EACH(type, name, from)                                                                  \
    for (size_t name##_at = 0; name##_at < (from)->count; name##_at = SIZE_MAX)                 \
        for (type name; name##_at < (from)->count && ((name) = (from)->items[name##_at], true); \
             name##_at++)
