#include "read/aot/profile.h"

#include "base/error.h"

#include <string.h>

gboolean aot_file_recognises(const guint8 *bytes, size_t size)
{
    return size >= strlen(AOT_MAGIC) && memcmp(bytes, AOT_MAGIC, strlen(AOT_MAGIC)) == 0;
}

gboolean aot_file_read(const char *name, const guint8 *bytes, size_t size, AotProfile *profile,
                       GError **error)
{
    AotDamage damage;
    return aot_profile_decode(profile, bytes, size, &damage) ||
           fail(error, "%s: byte %zu: %s", name, damage.offset, damage.cause);
}
