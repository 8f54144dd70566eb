/* Reads the .nettrace files of .NET's EventPipe. docs/dotnet.md says what is taken from them. */
#pragma once

#include "read/input.h"

gboolean nettrace_recognises(const guint8 *bytes, size_t size);
gboolean nettrace_read(const Input *input, GError **error);
/* Whether the stream at that offset mentions an assembly that can be unloaded. */
gboolean nettrace_has_collectible_assembly(int fd, guint64 offset);
