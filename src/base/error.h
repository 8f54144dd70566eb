/* The tool's errors. They travel up as GError and are printed once, in cli/. */
#pragma once

#include <errno.h>
#include <glib.h>

#define JITWICK_ERROR jitwick_error_quark()
GQuark jitwick_error_quark(void);

typedef enum {
    ERROR_FAILED = 1,
    ERROR_USAGE = 2, /* the codes are the exit statuses */
} ErrorCode;

void error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline gboolean failure(void)
{
    return FALSE;
}

/* These set the error and yield FALSE, in a way that static analysis can follow. */
#define fail(error, ...) (error_set(error, ERROR_FAILED, __VA_ARGS__), failure())
#define fail_usage(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), failure())
#define fail_errno(error, subject) fail(error, "%s: %s", subject, g_strerror(errno))

/* Finds `typed` among `count` names that lie `stride` bytes apart, as in a table of structs.
 * Returns its index, or -1 with a usage error that names the nearest and lists them all. */
int choose_name(const char *what, const char *typed, const char *const *first_name, size_t count,
                size_t stride, GError **error);
