#include "format/handover/program_kind.h"

#include "format/handover/bystander.h"

#include <elf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The linker's name for the header of the file that this code is in. The fields that are compared
 * lie at the same places for either word size. */
extern const Elf32_Ehdr __ehdr_start __attribute__((visibility("hidden")));

static bool is_foreign(const Elf32_Ehdr *header)
{
    return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
            header->e_machine != __ehdr_start.e_machine);
}

static bool is_java(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, "java") == 0;
}

/* Asked of java alone: a sandbox may already forbid all but the calls that a loader makes. Root has
 * every capability already. */
static bool gains_capabilities(int fd)
{
    return getuid() != 0 && fgetxattr(fd, "security.capability", NULL, 0) > 0;
}

static ProgramKind kind_at(const char *path)
{
    if (access(path, X_OK) != 0)
        return PROGRAM_MISSING;
    int fd = bystander_open(path);
    if (fd < 0)
        return PROGRAM_ORDINARY;
    Elf32_Ehdr header;
    bool has_header = pread(fd, &header, sizeof header, 0) == sizeof header;
    bool is_privileged_java = is_java(path) && gains_capabilities(fd);
    close(fd);
    if (has_header && is_foreign(&header))
        return PROGRAM_FOREIGN;
    return is_privileged_java ? PROGRAM_PRIVILEGED_JAVA : PROGRAM_ORDINARY;
}

ProgramKind program_kind(const char *file, bool searches_path)
{
    if (!searches_path || strchr(file, '/'))
        return kind_at(file);
    const char *folder = getenv("PATH");
    ProgramKind kind = PROGRAM_MISSING;
    for (folder = folder ? folder : "/bin:/usr/bin"; kind == PROGRAM_MISSING; folder++) {
        char path[PATH_MAX];
        size_t length = strcspn(folder, ":");
        if (length + strlen(file) + 2 <= sizeof path) {
            memcpy(path, folder, length);
            stpcpy(stpcpy(path + length, length ? "/" : ""), file);
            kind = kind_at(path);
        }
        folder += length;
        if (!*folder)
            break;
    }
    return kind;
}
