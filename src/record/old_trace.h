/* The file that a new trace replaces. It waits in a folder, so that neither a mistyped command
 * nor a full disk costs it. */
#pragma once

#include <glib.h>

typedef struct {
    char *path;  /* with links followed; NULL if nothing waits */
    char *aside; /* where it waits */
    guint mode;
} OldTrace;

/* A file that another process is writing stays where it is. */
gboolean old_trace_set_aside(OldTrace *old, const char *path, GError **error);
/* Once an agent has started: gives it a name from which a later recorder does not put it back. */
void old_trace_retire(OldTrace *old);
/* After any of these, nothing waits. The first returns whether anything was put back. */
gboolean old_trace_restore(OldTrace *old);
void old_trace_drop(OldTrace *old);
/* Leaves it where it is, and returns that path; NULL if there is nothing there. */
char *old_trace_leave(OldTrace *old);
