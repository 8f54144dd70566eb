#include "format/warm/manifest.h"

#include "format/hash.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_LINE WARM_MANIFEST_MAGIC "1"

static uint64_t as_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

typedef struct {
    char text[2 * PATH_MAX];
} Path;

static Path in_folder(const char *folder, const char *name)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", *name == '/' ? "" : folder,
             *name == '/' ? "" : "/", name);
    return path;
}

static bool stamp(const char *folder, const char *name, WarmSource *source)
{
    struct stat status;
    if (stat(in_folder(folder, name).text, &status) != 0)
        return false;
    *source = (WarmSource){(uint64_t)status.st_size, as_ns(status.st_mtim), as_ns(status.st_ctim)};
    return true;
}

static bool hash_file(const char *path, WarmSource *source)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    void *bytes = mmap(NULL, (size_t)source->size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return false;
    source->hash = hash_bytes(bytes, (size_t)source->size, 0);
    munmap(bytes, (size_t)source->size);
    return true;
}

bool warm_source_is_unchanged(const WarmSource *source, const char *folder)
{
    WarmSource now;
    return stamp(folder, source->path, &now) && now.size == source->size &&
           (*source->path != '/' ||
            (now.modified_ns == source->modified_ns && now.changed_ns == source->changed_ns) ||
            (hash_file(source->path, &now) && now.hash == source->hash));
}

bool warm_manifest_write(const char *folder, const char *runtime, const char *const *sources,
                         size_t count)
{
    FILE *file = fopen(in_folder(folder, WARM_MANIFEST).text, "we");
    if (!file)
        return false;
    bool written = fprintf(file, FIRST_LINE "\n%s\n", runtime) > 0;
    for (size_t i = 0; written && i < count; i++) {
        WarmSource now;
        written = stamp(folder, sources[i], &now) &&
                  (*sources[i] != '/' || hash_file(sources[i], &now)) &&
                  fprintf(file, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %s\n", now.size,
                          now.modified_ns, now.changed_ns, now.hash, sources[i]) > 0;
    }
    written = written && fputs("end\n", file) >= 0;
    return fclose(file) == 0 && written;
}

static bool parse_source(char *line, WarmSource *source)
{
    uint64_t *numbers[] = {&source->size, &source->modified_ns, &source->changed_ns, &source->hash};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        *numbers[i] = strtoull(line, &line, 10);
        if (*line++ != ' ')
            return false;
    }
    source->path = line;
    return true;
}

bool warm_manifest_read(const char *path, WarmManifest *manifest)
{
    *manifest = (WarmManifest){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *rest = getdelim(&manifest->text, &(size_t){0}, '\0', file) > 0 ? manifest->text : NULL;
    fclose(file);
    if (!rest || strcmp(strsep(&rest, "\n"), FIRST_LINE) != 0 || !rest)
        return false;
    size_t lines = 1;
    for (const char *at = rest; (at = strchr(at, '\n')); at++)
        lines++;
    manifest->runtime = strsep(&rest, "\n");
    manifest->sources = calloc(lines, sizeof(WarmSource));
    for (char *line; manifest->sources && (line = strsep(&rest, "\n")); manifest->count++) {
        if (!parse_source(line, &manifest->sources[manifest->count]))
            return strcmp(line, "end") == 0;
    }
    return false;
}
