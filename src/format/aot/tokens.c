#include "format/aot/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct ImageTokens {
    struct ImageTokens *next;
    char stem[NAME_MAX - 10]; /* NAME-GUID */
    void *seen;
    FILE *lines;
    char *text;
    size_t size;
} ImageTokens;

static ImageTokens *find_image(AotTokens *tokens, const ImageIdentity *identity)
{
    ImageTokens wanted = {0};
    snprintf(wanted.stem, sizeof wanted.stem, "%s-%s", identity->name, identity->mvid);
    for (char *slash; (slash = strchr(wanted.stem, '/'));)
        *slash = '_';
    ImageTokens **link = &tokens->images;
    while (*link && strcmp((*link)->stem, wanted.stem) != 0)
        link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof wanted))) {
        **link = wanted;
        (*link)->lines = open_memstream(&(*link)->text, &(*link)->size);
    }
    return *link && (*link)->lines ? *link : NULL;
}

static int compare_tokens(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void aot_tokens_add(AotTokens *tokens, const MethodIdentity *method)
{
    if (!method->token || !method->type || !method->type->image || !*method->type->image->mvid)
        return;
    ImageTokens *image = find_image(tokens, method->type->image);
    void *key = (void *)(uintptr_t)method->token;
    if (image && tfind(key, &image->seen, compare_tokens))
        return;
    tokens->is_out_of_memory |= !image || !tsearch(key, &image->seen, compare_tokens) ||
                                fprintf(image->lines, "%u\n", method->token) < 0;
}

static void make_folders(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* A draft is not named as a token file is, so one that a kill leaves behind is never read. */
static FILE *open_draft(const char *folder, char path[PATH_MAX])
{
    FILE *file = NULL;
    errno = EEXIST;
    for (unsigned number = 0; !file && errno == EEXIST; number++) {
        snprintf(path, PATH_MAX, "%s/.draft-%u", folder, number);
        file = fopen(path, "wxe");
    }
    return file;
}

static void remove_keeping_errno(const char *path)
{
    int cause = errno;
    unlink(path);
    errno = cause;
}

/* Fails with EEXIST if the name is taken. */
static bool rename_to_free_name(const char *draft, const char *path)
{
    if (link(draft, path) == 0) {
        unlink(draft);
        return true;
    }
    /* FAT and Android have no hard links, so there an empty file claims the name first. */
    int fd = errno == EEXIST ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    close(fd);
    if (rename(draft, path) == 0)
        return true;
    remove_keeping_errno(path);
    return false;
}

static bool publish(const char *draft, const char *folder, const char *stem,
                    void (*announce)(const char *))
{
    for (unsigned number = 0;; number++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s-%u", folder, stem, number);
        if (rename_to_free_name(draft, path)) {
            announce(path);
            return true;
        }
        if (errno != EEXIST)
            return false;
    }
}

static bool write_image(const ImageTokens *image, const char *folder,
                        void (*announce)(const char *))
{
    char draft[PATH_MAX];
    FILE *file = open_draft(folder, draft);
    if (!file)
        return false;
    bool written =
        fflush(image->lines) == 0 && fprintf(file, AOT_TOKENS_VERSION "\n%s", image->text) > 0;
    if (fclose(file) == 0 && written && publish(draft, folder, image->stem, announce))
        return true;
    remove_keeping_errno(draft);
    return false;
}

bool aot_tokens_write(const AotTokens *tokens, const char *folder,
                      void (*announce)(const char *path))
{
    if (tokens->is_out_of_memory) {
        errno = ENOMEM;
        return false;
    }
    make_folders(folder);
    const ImageTokens *image = tokens->images;
    while (image && write_image(image, folder, announce))
        image = image->next;
    return image == NULL;
}

static void keep_token(void *token)
{
    (void)token;
}

void aot_tokens_clear(AotTokens *tokens)
{
    for (ImageTokens *image; (image = tokens->images);) {
        tokens->images = image->next;
        if (image->lines)
            fclose(image->lines);
        tdestroy(image->seen, keep_token);
        free(image->text);
        free(image);
    }
}
