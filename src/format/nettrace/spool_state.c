#include "format/nettrace/spool_state.h"

#include "format/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* The runtime takes no lock. But the kernel refuses a read lease on a file that is open for
 * writing, and unlike a process id that holds across namespaces and is never reused. */
static bool runtime_has_it_open(const NettraceSpool *spool, int fd)
{
    /* Breaking a lease sends its holder a signal, and the usual one would end this process. */
    if (fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
        fcntl(fd, F_SETLEASE, F_UNLCK);
        return false;
    }
    return errno == EAGAIN || kill(spool->pid, 0) == 0 || errno == EPERM;
}

bool nettrace_spool_is_being_written(const NettraceSpool *spool, int fd)
{
    return spool->key || (spool->settings & NETTRACE_IS_EXTRA) ? trace_file_is_locked(fd)
                                                               : runtime_has_it_open(spool, fd);
}

bool nettrace_spool_label(const NettraceSpool *spool, int fd, ChunkLabel *label)
{
    uint8_t bytes[4096];
    ssize_t size = pread(fd, bytes, sizeof bytes, 0);
    NettraceHeader header;
    bool is_extra = (spool->settings & NETTRACE_IS_EXTRA) != 0;
    if (is_extra && (trace_file_is_locked(fd) || !nettrace_file_is_whole(fd)))
        return false;
    if (size < 0 || nettrace_header_parse(bytes, (size_t)size, &header) != NETTRACE_HEADER_INTACT)
        return false;
    /* On Linux the ticks are the nanoseconds of the monotonic clock, as in every other chunk. */
    *label = (ChunkLabel){.process = nettrace_spool_process(spool),
                          .base_ns = header.start_ticks,
                          .thread = (uint32_t)(header.start_ticks / 1000000) << 1 | is_extra,
                          .kind = CHUNK_NETTRACE,
                          .position = spool->settings};
    return true;
}
