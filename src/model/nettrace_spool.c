#include "model/nettrace_spool.h"

#include "format/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool nettrace_spool_parse(const char *path, NettraceSpool *spool)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char *rest;
    spool->run = strtoull(name, &rest, 16);
    if (rest != name + 16 || *rest != '-')
        return false;
    spool->settings = (uint32_t)strtoul(rest + 1, &rest, 16);
    if (*rest != '-')
        return false;
    spool->pid = (int)strtol(rest + 1, &rest, 10);
    return spool->pid > 0 && strcmp(rest + strspn(rest, "-0123456789"), NETTRACE_SUFFIX) == 0;
}

/* The runtime takes no lock. But the kernel refuses a read lease on a file that is open for
 * writing, and unlike a process id that holds across namespaces and is never reused. */
bool nettrace_spool_is_being_written(const NettraceSpool *spool, int fd)
{
    if (spool->settings & NETTRACE_IS_EXTRA)
        return false;
    /* Breaking a lease sends its holder a signal, and the usual one would end this process. */
    if (fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
        fcntl(fd, F_SETLEASE, F_UNLCK);
        return false;
    }
    return errno == EAGAIN || kill(spool->pid, 0) == 0 || errno == EPERM;
}

bool nettrace_spool_label(const NettraceSpool *spool, int fd, ChunkLabel *label)
{
    uint8_t bytes[4096];
    ssize_t size = pread(fd, bytes, sizeof bytes, 0);
    NettraceHeader header;
    if (size < 0 || nettrace_header_parse(bytes, (size_t)size, &header) != NETTRACE_HEADER_INTACT)
        return false;
    /* On Linux the ticks are the nanoseconds of the monotonic clock, as in every other chunk. */
    *label = (ChunkLabel){.process = hash_bytes(&spool->pid, sizeof spool->pid, spool->run) | 1,
                          .base_ns = header.start_ticks,
                          .thread = (uint32_t)(header.start_ticks / 1000000) << 1 |
                                    ((spool->settings & NETTRACE_IS_EXTRA) != 0),
                          .kind = CHUNK_NETTRACE,
                          .position = spool->settings};
    return true;
}
