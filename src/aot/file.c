#include "aot/file.h"

#include "base/draft.h"
#include "base/error.h"
#include "base/plain.h"

#include <stdlib.h>

gboolean aot_file_write(const AotProfile *profile, const char *target, const char *path,
                        GError **error)
{
    size_t size;
    char *bytes = (char *)aot_profile_encode_for(profile, target, &size);
    gboolean written =
        bytes ? write_file(path, bytes, size, error) : fail(error, "%s: out of memory", path);
    free(bytes);
    return written;
}
