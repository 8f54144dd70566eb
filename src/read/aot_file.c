#include "read/aot_file.h"

#include "model/error.h"
#include "read/trace.h"

#include <unistd.h>

gboolean aot_bytes_read(const char *name, const guint8 *bytes, size_t size, AotProfile *profile,
                        GError **error)
{
    AotDamage damage;
    if (aot_profile_decode(profile, bytes, size, &damage))
        return TRUE;
    if (size > 0 && trace_recognises(bytes, size))
        return fail(error, "%s: a trace; `jitwick export --to aotprofile` makes a profile of it",
                    name);
    if (damage.offset == 0)
        return fail(error, "%s: %s", name, damage.cause);
    return fail(error, "%s: byte %zu: %s", name, damage.offset, damage.cause);
}

gboolean aot_file_read(const char *path, AotProfile *profile, GError **error)
{
    Input input = {0};
    if (!input_open(path, &input, error))
        return FALSE;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(input.fd, FALSE, error);
    close(input.fd);
    return file && aot_bytes_read(input.name, (const guint8 *)g_mapped_file_get_contents(file),
                                  g_mapped_file_get_length(file), profile, error);
}
