/* The finished parts of a series. Those of OUT, app.jwk, are app-20260102T030405Z-000001.jwk and so
 * on: when the part began, and a number that goes on from the highest in the folder. */
#pragma once

#include <glib.h>

/* 0 if there is no part. */
guint part_files_highest(const char *out);
char *part_files_name(const char *out, guint number, gint64 unix_us);
/* Removes all but the `keep` with the highest numbers. */
void part_files_prune(const char *out, guint keep);
/* Moves a trace that has spools beside it, and those, out of the way of a new series. Returns where
 * to, or NULL if there is none. It is pruned as a part is, but its name does not end as theirs. */
char *part_files_rescue(const char *out);
