#include "format/handover/program_kind.h"

#include "format/handover/bystander.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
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

/* Fills in nothing if the file cannot be read. */
static void read_start(const char *path, void *bytes, size_t size)
{
    int fd = bystander_open(path);
    if (fd < 0)
        return;
    if (pread(fd, bytes, size, 0) < 0)
        memset(bytes, 0, size);
    close(fd);
}

static bool may_gain_privileges(void)
{
    char status[4096] = "";
    read_start("/proc/self/status", status, sizeof status - 1);
    return !strstr(status, "\nNoNewPrivs:\t1");
}

/* Before version 2.33, glibc has no symbol for stat. */
static bool read_status(const char *path, struct stat *status)
{
#if defined(__x86_64__) || defined(__aarch64__)
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0;
#else
    return stat(path, status) == 0;
#endif
}

static bool mount_grants_privileges(const char *path)
{
    struct statfs mount;
    return statfs(path, &mount) != 0 || !(mount.f_flags & ST_NOSUID);
}

/* Root has every capability already. */
static bool gains_capabilities(const char *path)
{
    return getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0 &&
           mount_grants_privileges(path);
}

/* The kernel ignores the set-id bits of a script. */
static ProgramKind kind_by_ids(const char *path, bool is_script)
{
    struct stat file;
    bool bits_count = !is_script && read_status(path, &file) && S_ISREG(file.st_mode) &&
                      file.st_mode & (S_ISUID | S_ISGID) && mount_grants_privileges(path);
    bool sets_user = bits_count && file.st_mode & S_ISUID;
    bool sets_group = bits_count && file.st_mode & S_ISGID && file.st_mode & S_IXGRP;
    if (sets_user && file.st_uid != getuid())
        return PROGRAM_SET_USER;
    if (sets_group && file.st_gid != getgid())
        return PROGRAM_SET_GROUP;
    return geteuid() != getuid() || getegid() != getgid() ? PROGRAM_MIXED_IDS : PROGRAM_ORDINARY;
}

static ProgramKind kind_at(const char *path)
{
    if (access(path, X_OK) != 0)
        return PROGRAM_MISSING;
    Elf32_Ehdr header = {0};
    read_start(path, &header, sizeof header);
    if (is_foreign(&header))
        return PROGRAM_FOREIGN;
    bool is_script = memcmp(header.e_ident, "#!", 2) == 0;
    /* A sandbox may kill a process for any system call that a loader does not make. But a sandbox
     * first has to give up new privileges, and then the calls below are not needed. */
    bool may_gain = may_gain_privileges();
    ProgramKind kind = may_gain ? kind_by_ids(path, is_script) : PROGRAM_ORDINARY;
    if (kind != PROGRAM_ORDINARY || is_script)
        return kind;
    if (is_java(path))
        return gains_capabilities(path) ? PROGRAM_CAPABLE_JAVA : PROGRAM_ORDINARY;
    return may_gain && gains_capabilities(path) ? PROGRAM_CAPABLE : PROGRAM_ORDINARY;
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
