#include "agent/preload/image_options.h"

#include "agent/preload/interposing.h"

#include <dlfcn.h>
#include <jni.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The JDK's libjimage.so, through which HotSpot reads the same resource. No header comes with it.
 */
typedef struct {
    void *(*open)(const char *path, jint *error);
    jlong (*find)(void *image, const char *module, const char *version, const char *name,
                  jlong *size);
    jlong (*get)(void *image, jlong location, char *bytes, jlong size);
    void (*close)(void *image);
} ImageReader;

static ArchiveWriting read_options(const ImageReader *reader, const char *path)
{
    void *image = reader->open(path, &(jint){0});
    if (!image)
        return ARCHIVE_NOT_WRITTEN;
    jlong size = 0;
    jlong location = reader->find(image, "java.base", "9.0", "jdk/internal/vm/options", &size);
    char *text = location && size > 0 ? malloc((size_t)size) : NULL;
    ArchiveWriting writing = text && reader->get(image, location, text, size) == size
                                 ? archive_writing_by_text(text, (size_t)size)
                                 : ARCHIVE_NOT_WRITTEN;
    free(text);
    reader->close(image);
    return writing;
}

/* The VM is lib/server/libjvm.so, and the other files are in lib. */
static bool path_in_lib(const void *in_vm, const char *name, char path[PATH_MAX])
{
    Dl_info vm;
    const char *slash = dladdr(in_vm, &vm) ? strrchr(vm.dli_fname, '/') : NULL;
    return slash && snprintf(path, PATH_MAX, "%.*s/../%s", (int)(slash - vm.dli_fname),
                             vm.dli_fname, name) < PATH_MAX;
}

ArchiveWriting archive_writing_by_image(const void *in_vm)
{
    char path[PATH_MAX];
    /* It stays loaded, since the VM is about to load it. Java 8 has none. */
    void *library = path_in_lib(in_vm, "libjimage.so", path) ? dlopen(path, RTLD_LAZY) : NULL;
    if (!library || !path_in_lib(in_vm, "modules", path))
        return ARCHIVE_NOT_WRITTEN;
    ImageReader reader = {.open = next_dlsym(library, "JIMAGE_Open"),
                          .find = next_dlsym(library, "JIMAGE_FindResource"),
                          .get = next_dlsym(library, "JIMAGE_GetResource"),
                          .close = next_dlsym(library, "JIMAGE_Close")};
    return reader.open && reader.find && reader.get && reader.close ? read_options(&reader, path)
                                                                    : ARCHIVE_NOT_WRITTEN;
}
