#include "agent/coreclr/names/text.h"

#include <stdlib.h>
#include <string.h>

bool text_is_full(const Text *text)
{
    return text->length >= LONGEST_TEXT;
}

static bool make_room(Text *text, size_t more)
{
    if (text_is_full(text))
        return false;
    if (text->length + more < text->capacity)
        return true;
    size_t capacity = 2 * (text->length + more) + 64;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes)
        return false;
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void text_add_bytes(Text *text, const char *more, size_t length)
{
    if (!make_room(text, length))
        return;
    memcpy(text->bytes + text->length, more, length);
    text_cut(text, text->length + length);
}

void text_add(Text *text, const char *more)
{
    text_add_bytes(text, more, strlen(more));
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_cut(Text *text, size_t length)
{
    if (text->bytes)
        text->bytes[text->length = length] = '\0';
}

void text_free(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}
