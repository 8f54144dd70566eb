/* Bytes from a file, with reads that cannot go outside them. */
#pragma once

#include <glib.h>

typedef struct {
    const guint8 *bytes;
    gsize size;
} Span;

/* Empty unless all of it is within `span`. */
static inline Span span_part(Span span, guint64 offset, guint64 size)
{
    return offset <= span.size && size <= span.size - offset && size > 0
               ? (Span){span.bytes + offset, (gsize)size}
               : (Span){0};
}

static inline Span span_from(Span span, guint64 offset)
{
    return span_part(span, offset, span.size - offset);
}

/* Little-endian, and 0 if it is not within `span`. */
static inline guint32 span_number(Span span, guint64 offset, guint width)
{
    Span part = span_part(span, offset, width);
    guint32 number = 0;
    for (gsize i = 0; i < part.size; i++)
        number |= (guint32)part.bytes[i] << 8 * i;
    return number;
}

static inline guint64 span_wide_number(Span span, guint64 offset)
{
    return span_number(span, offset, 4) | (guint64)span_number(span, offset + 4, 4) << 32;
}
