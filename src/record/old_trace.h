/* The file that a new trace replaces. It waits in the spools' folder, so that neither a mistyped
 * command nor a full disk loses it. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;  /* with links followed; NULL if nothing waits */
    char *aside; /* where it waits */
    guint mode;
} OldTrace;

/* A file that another process is writing stays where it is. */
gboolean old_trace_set_aside(OldTrace *old, const char *path, GError **error);
/* Call it once an agent has started. It renames the file so that a later recorder will not put it
 * back. */
void old_trace_retire(OldTrace *old);
/* After any of these, nothing waits. The first returns whether anything was put back. */
gboolean old_trace_restore(OldTrace *old);
void old_trace_drop(OldTrace *old);
/* Leaves it where it is, and returns that path; NULL if there is nothing there. */
char *old_trace_leave(OldTrace *old);
