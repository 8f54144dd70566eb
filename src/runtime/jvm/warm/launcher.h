/* The launcher of a Java program. It checks for itself that the archive still fits: the JVM passes
 * over some misfits in silence, and JDK 25 runs a changed jar's old classes from an AOT cache. */
#pragma once

#include "runtime/jvm/warm/archive.h"

/* The state of the JDK and the program's files, as shell text. It is taken before the recording, so
 * that a change while `warm` runs counts too. */
char *java_launcher_stamp(const JavaArchive *archive, GError **error);
gboolean java_launcher_write(const JavaArchive *archive, const char *stamp, gint64 archive_bytes,
                             GError **error);
