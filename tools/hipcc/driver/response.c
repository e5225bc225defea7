// Reads and writes response files, with GNU's quoting.
#include "driver/response.h"

#include "support/files.h"

#include <string.h>

#define MAX_DEPTH 32
// Every Linux takes at least twice this much, and the environment needs room too.
#define MAX_COMMAND_BYTES (64 * RH_KIB)

static const char spaces[] = " \t\r\n\v\f";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

// Copies one word without its quotes, and returns the rest of the text.
static const char *unquote(const char *text, char *out) {
    char quote = '\0';
    for (; *text != '\0' && (quote != '\0' || strchr(spaces, *text) == NULL); text++) {
        if (*text == '\\' && text[1] != '\0')
            *out++ = *++text;
        else if (*text == quote)
            quote = '\0';
        else if (quote == '\0' && (*text == '"' || *text == '\''))
            quote = *text;
        else
            *out++ = *text;
    }
    *out = '\0';
    return text;
}

static void expand(const char *word, list *words, unsigned depth) {
    if (*word != '@') {
        list_add(words, word);
        return;
    }
    if (depth == MAX_DEPTH)
        fail("the response file '%s' includes itself", word + 1);
    const bytes content = file_read(word + 1);
    const char *text = content.data;
    if (text_starts(text, byte_order_mark))
        text += strlen(byte_order_mark);
    char *out = NEW(char, content.size + 1);
    while (*(text += strspn(text, spaces)) != '\0') {
        text = unquote(text, out);
        expand(out, words, depth + 1);
        out += strlen(out) + 1;
    }
}

void response_expand(const char *word, list *words) {
    expand(word, words, 0);
}

static size_t size_of(void *const *words) {
    size_t size = 0;
    for (; *words != NULL; words++)
        size += strlen(*words) + 1;
    return size;
}

void response_write(const char *path, void *const *words) {
    char *const text = NEW(char, 2 * size_of(words));
    char *out = text;
    for (; *words != NULL; words++) {
        for (const char *each = *words; *each != '\0'; each++) {
            *out++ = '\\';
            *out++ = *each;
        }
        *out++ = '\n';
    }
    file_write(path, (bytes){text, (size_t)(out - text)});
}

list response_shorten(const list *command) {
    if (size_of(command->items) <= MAX_COMMAND_BYTES)
        return *command;
    const char *path = scratch_path("arguments");
    response_write(path, command->items + 1);
    list shorter = {0};
    LIST_ADD(&shorter, command->items[0], text_format("@%s", path));
    return shorter;
}
