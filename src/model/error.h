/* The tool's errors. They travel up as GError and are printed once, in cli/. */
#pragma once

#include <glib.h>

#define JITWICK_ERROR jitwick_error_quark()
GQuark jitwick_error_quark(void);

typedef enum {
    ERROR_FAILED = 1,
    ERROR_USAGE = 2, /* the codes are the exit statuses */
} ErrorCode;

/* These set the error and return FALSE. */
gboolean fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean fail_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "SUBJECT: " and the text of errno. */
gboolean fail_errno(GError **error, const char *subject);

/* Finds `typed` among `count` names that lie `stride` bytes apart, as in a table of structs.
 * Returns its index, or -1 with a usage error that names the nearest and lists them all. */
int choose_name(const char *what, const char *typed, const char *const *first_name, size_t count,
                size_t stride, GError **error);
