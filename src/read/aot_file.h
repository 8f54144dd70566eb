/* Reads an .aotprofile. */
#pragma once

#include "format/aot_profile.h"

#include <glib.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AotProfile, aot_profile_clear)

/* Into an empty profile, which after damage has the records before it. `path` may be "-". */
gboolean aot_file_read(const char *path, AotProfile *profile, GError **error);
gboolean aot_bytes_read(const char *name, const guint8 *bytes, size_t size, AotProfile *profile,
                        GError **error);
