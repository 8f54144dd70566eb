/* The method whose first call ends a recording. */
#pragma once

#include <glib.h>

/* From Ns.Class:Method or Ns.Class::Method, perhaps with (int,string) after it, to a regular
 * expression for the names that the runtime prints. As in Mono, the namespace may be left out. NULL
 * if none of `assemblies`, of Assembly *, has such a method. */
char *write_at_pattern(const char *description, const GPtrArray *assemblies, GError **error);
