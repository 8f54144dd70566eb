/* Names and prunes the finished parts of a series. Those of app.jwk are
 * app-20260102T030405Z-000001.jwk and so on: the time when the part began, and a number that goes
 * on from the highest in the folder. */
#pragma once

#include <glib.h>

/* 0 if there is no part. */
guint part_files_highest(const char *out);
char *part_files_name(const char *out, guint number, gint64 unix_us);
/* Removes all but the `keep` with the highest numbers. */
void part_files_prune(const char *out, guint keep);
/* Moves an unfinished trace and its spools out of the way of a new series. Returns the new path, or
 * NULL if there is no such trace. It is later pruned as parts are, but its name ends in
 * .unfinished. */
char *part_files_rescue(const char *out);
