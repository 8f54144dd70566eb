/* An AOT profile as the file that Mono's compiler takes. */
#pragma once

#include "format/aot/profile.h"

#include <glib.h>

/* Replaces the file atomically. `target` is as for aot_profile_encode_for, or NULL. */
gboolean aot_file_write(const AotProfile *profile, const char *target, const char *path,
                        GError **error);
