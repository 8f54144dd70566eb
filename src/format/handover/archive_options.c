#include "format/handover/archive_options.h"

#include "format/handover/bystander.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An @argfile may name a VMOptionsFile, which may name a file of Flags. */
enum {
    MOST_NESTED_FILES = 3
};

static ArchiveWriting by_text(const char *text, size_t size, int depth);

/* NULL unless `text` starts with `prefix`. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *without(const char *text, const char *prefix)
{
    return after(text, prefix) ? after(text, prefix) : text;
}

/* The file is mapped and not read, so that a pipe keeps its content for the VM. */
static ArchiveWriting by_file(const char *path, int depth)
{
    int fd = depth < MOST_NESTED_FILES ? bystander_open(path) : -1;
    if (fd < 0)
        return ARCHIVE_NOT_WRITTEN;
    off_t size = lseek(fd, 0, SEEK_END);
    char *text = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    if (text == MAP_FAILED)
        return ARCHIVE_NOT_WRITTEN;
    ArchiveWriting writing = by_text(text, (size_t)size, depth + 1);
    munmap(text, (size_t)size);
    return writing;
}

static ArchiveWriting by_option(const char *option, int depth)
{
    static const struct {
        const char *start;
        ArchiveWriting writing;
    } writers[] = {
        {"ArchiveClassesAtExit=", ARCHIVE_AFTER_PROGRAM},
        {"+AutoCreateSharedArchive", ARCHIVE_AFTER_PROGRAM},
        {"+RecordDynamicDumpInfo", ARCHIVE_AFTER_PROGRAM},
        {"+DynamicDumpSharedSpaces", ARCHIVE_AFTER_PROGRAM},
        {"AOTCacheOutput=", ARCHIVE_AFTER_PROGRAM},
        {"AOTMode=record", ARCHIVE_AFTER_PROGRAM},
        {"AOTMode=create", ARCHIVE_IN_PLACE_OF_PROGRAM},
        {"+DumpSharedSpaces", ARCHIVE_IN_PLACE_OF_PROGRAM},
        {"-Xshare:dump", ARCHIVE_IN_PLACE_OF_PROGRAM},
    };
    static const char *const file_options[] = {"VMOptionsFile=", "Flags=", "@"};
    /* A file of Flags has them without the -XX. */
    option = without(without(option, "-J"), "-XX:");
    for (size_t i = 0; i < sizeof writers / sizeof *writers; i++) {
        if (after(option, writers[i].start))
            return writers[i].writing;
    }
    for (size_t i = 0; i < sizeof file_options / sizeof *file_options; i++) {
        if (after(option, file_options[i]))
            return by_file(after(option, file_options[i]), depth);
    }
    return ARCHIVE_NOT_WRITTEN;
}

/* Returns where the word ends. One that is too long for `word` is cut. */
static const char *take_word(const char *at, const char *end, char word[PATH_MAX])
{
    size_t length = 0;
    for (char quote = 0; at < end && *at != '\n' && (quote || (unsigned char)*at > ' '); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote ^= *at;
        else if (length < PATH_MAX - 1)
            word[length++] = *at;
    }
    word[length] = '\0';
    return at;
}

static ArchiveWriting by_text(const char *text, size_t size, int depth)
{
    ArchiveWriting writing = ARCHIVE_NOT_WRITTEN;
    const char *end = text + size;
    for (const char *at = text; at < end; at += at < end) {
        char word[PATH_MAX];
        if (*at == '#') {
            const char *line_end = memchr(at, '\n', (size_t)(end - at));
            at = line_end ? line_end : end;
            continue;
        }
        at = take_word(at, end, word);
        writing = archive_writing_of_both(writing, by_option(word, depth));
    }
    return writing;
}

ArchiveWriting archive_writing_by_option(const char *option)
{
    return by_option(option, 0);
}

ArchiveWriting archive_writing_by_text(const char *text, size_t size)
{
    return by_text(text, size, 0);
}

ArchiveWriting archive_writing_by_environment(char *const *environment)
{
    static const char *const variables[] = {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"};
    ArchiveWriting writing = ARCHIVE_NOT_WRITTEN;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = bystander_variable(environment, variables[i]);
        if (text)
            writing = archive_writing_of_both(writing, by_text(text, strlen(text), 0));
    }
    return writing;
}
