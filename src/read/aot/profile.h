/* Reads an .aotprofile. */
#pragma once

#include "read/aot/identities.h"

gboolean aot_file_recognises(const guint8 *bytes, size_t size);
/* Into an empty profile, which after damage has the records before it. */
gboolean aot_file_read(const char *name, const guint8 *bytes, size_t size, AotProfile *profile,
                       GError **error);
