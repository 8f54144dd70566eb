/* Takes the fields of a .nettrace's blocks and events, one after another. Past the end, every field
 * is 0 or empty, and `is_short` says so. */
#pragma once

#include "base/span.h"
#include "format/varint.h"

#include <string.h>

typedef struct {
    const guint8 *next;
    const guint8 *end;
    guint pointer_size;
    gboolean is_short;
} Fields;

static inline gsize fields_left(const Fields *fields)
{
    return (gsize)(fields->end - fields->next);
}

static inline Span fields_bytes(Fields *fields, guint64 size)
{
    gboolean fits = size <= fields_left(fields);
    Span bytes = {fields->next, fits ? (gsize)size : 0};
    fields->is_short |= !fits;
    fields->next = fits ? fields->next + size : fields->end;
    return bytes;
}

/* The next `size` bytes, as fields of their own. */
static inline Fields fields_part(Fields *fields, guint64 size)
{
    Span bytes = fields_bytes(fields, size);
    return (Fields){bytes.bytes, bytes.bytes + bytes.size, fields->pointer_size};
}

static inline guint64 fields_number(Fields *fields, guint width)
{
    guint64 number = 0;
    Span bytes = fields_bytes(fields, width);
    if (bytes.size)
        memcpy(&number, bytes.bytes, width);
    return number;
}

static inline guint32 fields_word(Fields *fields)
{
    return (guint32)fields_number(fields, 4);
}

static inline guint64 fields_pointer(Fields *fields)
{
    return fields->pointer_size == 8 ? fields_number(fields, 8) : fields_number(fields, 4);
}

static inline guint64 fields_varint(Fields *fields)
{
    guint64 number;
    gsize size = varint_get(fields->next, fields_left(fields), &number);
    if (size > 0) {
        fields->next += size;
    } else {
        fields->next = fields->end;
        fields->is_short = TRUE;
    }
    return number;
}

/* UTF-16 up to a zero, which is passed over. */
static inline Span fields_utf16(Fields *fields)
{
    gsize size = 0;
    while (size + 2 <= fields_left(fields) && (fields->next[size] | fields->next[size + 1]))
        size += 2;
    Span text = fields_bytes(fields, size);
    fields_bytes(fields, 2);
    return text;
}

/* As UTF-8, which the caller frees. */
static inline char *span_from_utf16(Span text)
{
    g_autofree gunichar2 *units = g_memdup2(text.bytes, text.size);
    glong count = (glong)(text.size / 2);
    char *converted = count ? g_utf16_to_utf8(units, count, NULL, NULL, NULL) : g_strdup("");
    if (converted)
        return converted;
    /* .NET allows half a surrogate pair in a name. */
    for (glong i = 0; i < count; i++)
        units[i] = (units[i] & 0xf800) == 0xd800 ? 0xfffd : units[i];
    return g_utf16_to_utf8(units, count, NULL, NULL, NULL);
}

static inline char *fields_text(Fields *fields)
{
    return span_from_utf16(fields_utf16(fields));
}
