/* Gathers several short recordings of one process, its visits, in one trace. */
#pragma once

#include <glib.h>

/* Adds the one process of the finished trace at `visit_path` to the trace or empty file that is
 * open as `fd`. Visits with the same random `identity` are read as one process. A failure leaves
 * the file as it was. */
gboolean visits_append(int fd, const char *path, const char *visit_path, guint64 identity,
                       GError **error);
