/* What the loader noted of each method while Mono compiled it. See format/warm/gates.h. */
#pragma once

#include "format/warm/gates.h"

#include <glib.h>

typedef struct {
    WarmNeeds needs;
    gboolean needs_jit;
} MethodNote;

typedef struct {
    GHashTable *methods; /* by the key of a block */
    GArray *classes;     /* WarmGate */
    GPtrArray *mvids;    /* by bit */
    GPtrArray *paths;    /* of the same assemblies */
} Notes;

/* Fails unless the notes are whole. The result needs clearing even then. */
gboolean notes_parse(Notes *notes, const char *bytes, gsize size, GError **error);
/* A block that has no note is one that needs the JIT. */
MethodNote notes_find(const Notes *notes, const char *key);
void notes_clear(Notes *notes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Notes, notes_clear)
