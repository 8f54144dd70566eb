/* Decodes an event or a constant as its type says. */
#pragma once

#include "read/jfr/metadata.h"

typedef struct {
    const JfrType *type;
    ByteCursor bytes; /* from its start */
    /* A number, or else where in `bytes` the field starts. Only those of its type are set. */
    guint64 cells[JFR_ROLE_COUNT];
} JfrValues;

void jfr_take_values(ByteCursor *in, const JfrType *type, JfrValues *values);
/* The same where the end is not needed, which spares passing over the frames of a stack. */
void jfr_peek_values(const guint8 *start, gsize size, const JfrType *type, JfrValues *values);
/* Takes `count` values, and keeps jfr_number of each. */
void jfr_take_column(ByteCursor *in, const JfrType *type, JfrRole role, guint64 *numbers,
                     gsize count);
void jfr_skip_value(ByteCursor *in, const JfrType *type);

/* 0 if the type has no such field. */
static inline guint64 jfr_number(const JfrValues *values, JfrRole role)
{
    return values->type->by_role[role] ? values->cells[role] : 0;
}

/* Where a string, an array or a structure starts. Malformed if the field is not encoded so. */
static inline ByteCursor jfr_field_bytes(const JfrValues *values, JfrRole role,
                                         JfrEncoding encoding)
{
    const JfrField *field = values->type->by_role[role];
    return field && field->encoding == encoding ? bytes_from(values->bytes, values->cells[role])
                                                : (ByteCursor){.malformed = true};
}
