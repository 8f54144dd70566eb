/* The constants of one chunk: the threads, stacks, methods, classes and strings that its events
 * refer to by keys. One is decoded only when it is asked for. */
#pragma once

#include "model/symbols.h"
#include "read/jfr/values.h"

typedef struct {
    guint64 key;
    const guint8 *start;
    const char *text; /* NULL until it is asked for */
    guint64 hash;     /* of its name; 0 until it is asked for */
    guint32 size;
    guint32 meaning; /* 1 + whatever the constant's user has made of it; else 0 */
} JfrConstant;

typedef struct JfrConstants JfrConstants;

JfrConstants *jfr_constants_new(const JfrMetadata *metadata, Symbols *symbols);
void jfr_constants_free(JfrConstants *constants);
/* Takes over the fields of a record. False if they are damaged; those before that are kept. */
gboolean jfr_constants_add(JfrConstants *constants, GBytes *record);

/* NULL if there is none. It stays where it is until more are added. */
JfrConstant *jfr_constant(const JfrConstants *constants, JfrKind kind, guint64 key);
/* In the order of the file. A key may be there more than once. */
JfrConstant *jfr_constants_of(const JfrConstants *constants, JfrKind kind, gsize *count);
void jfr_constant_values(const JfrConstants *constants, JfrKind kind, const JfrConstant *constant,
                         JfrValues *values);
/* Of a field that is a string, or a constant with a name. From symbols_text; empty if it has none.
 */
const char *jfr_text(const JfrConstants *constants, const JfrValues *values, JfrRole role);
/* Tells such texts apart at less cost than to intern them. */
guint64 jfr_text_hash(const JfrConstants *constants, const JfrValues *values, JfrRole role);
