/* Reads the token files of Mono's first AOT profiler. docs/aot-profiles.md specifies them. */
#pragma once

#include "clr/assembly_set.h"

gboolean token_file_recognises(const guint8 *bytes, gsize size);
/* The assembly that a file of this name is for: the very build, since tokens change with each. */
Assembly *token_file_find_assembly(const char *path, AssemblySet *assemblies, GError **error);
/* Adds to `methods`, of const MethodIdentity *. After damage it has those that precede it. */
gboolean token_file_read(const char *name, const guint8 *bytes, gsize size, Assembly *assembly,
                         GPtrArray *methods, GError **error);
