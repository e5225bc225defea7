// Response files: a word `@FILE` stands for the words in that file.
#pragma once

#include "support/basics.h"

// Adds the word, or the words that it stands for.
void response_expand(const char *word, list *words);
// `words` ends with NULL.
void response_write(const char *path, void *const *words);
// The same command with its arguments in a response file, if it is too long to run as it is.
list response_shorten(const list *command);
