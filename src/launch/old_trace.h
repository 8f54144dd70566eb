/* The file that a new trace replaces. It waits in a folder until an agent has started, so that a
 * mistyped command costs nothing. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;  /* with links followed; NULL if nothing waits */
    char *aside; /* where it waits */
} OldTrace;

/* A file that another process is writing stays where it is. */
gboolean old_trace_set_aside(OldTrace *old, const char *path, GError **error);
/* After either of these, nothing waits. The first returns whether anything was put back. */
gboolean old_trace_restore(OldTrace *old);
void old_trace_drop(OldTrace *old);
