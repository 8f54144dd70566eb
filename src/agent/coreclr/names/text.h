/* A name that is being put together. All zero is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Generic arguments can repeat each other, so a small program can spell a name of any length. */
enum {
    LONGEST_TEXT = 4096
};

typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
} Text;

/* These add nothing to a text that is full, or if memory has run out. */
void text_add(Text *text, const char *more);
void text_add_bytes(Text *text, const char *more, size_t length);

bool text_is_full(const Text *text);
/* Never NULL. It lasts until the text changes. */
const char *text_string(const Text *text);
void text_cut(Text *text, size_t length);
void text_free(Text *text);

/* Declares a text that is freed at the end of its block. */
#define SCOPED_TEXT(name) __attribute__((cleanup(text_free))) Text name = {0}
