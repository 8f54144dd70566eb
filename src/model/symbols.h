/* Interned names. A method has one number across all processes and files of a report. */
#pragma once

#include "format/records.h"

#include <glib.h>

typedef guint32 MethodId;

enum {
    METHOD_NONE,
    /* Frames that are not the program's. */
    METHOD_COMPILER,
    METHOD_PROFILER,
    /* A frame that was entered in a part of the recording that is missing. */
    METHOD_LOST,
    METHOD_FIRST_NAMED,
};

typedef struct {
    const char *name;
    const char *assembly; /* "" if unknown */
    MethodOrigin origin;
} Method;

typedef struct Symbols Symbols;

Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);

/* Valid UTF-8 that lives as long as `symbols`; equal texts are the same pointer. `length` may be
 * -1. */
const char *symbols_text(Symbols *symbols, const char *bytes, gssize length);
/* The texts of `method` come from symbols_text. */
MethodId symbols_add_method(Symbols *symbols, Method method);
const Method *symbols_method(const Symbols *symbols, MethodId id);
/* One more than the highest number so far. */
guint symbols_method_count(const Symbols *symbols);
