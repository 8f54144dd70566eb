#include "agent/coreclr/eventpipe/stream_spool.h"

#include "agent/core/os/quiet_write.h"
#include "agent/coreclr/eventpipe/own_server.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool stream_spool_create(StreamSpool *spool, NettraceSpool name, const char *folder)
{
    *spool = (StreamSpool){.name = name, .stream.fd = -1};
    int fd =
        handover_create(&spool->place, folder, nettrace_spool_prefix(&name).text, NETTRACE_SUFFIX);
    if (descriptor_adopt(&spool->file, fd) && trace_file_lock(fd))
        return true;
    spool->failure = strerror(errno);
    return false;
}

bool stream_spool_start(StreamSpool *spool, EventPipeConfig config)
{
    static const char *const failures[] = {
        [EVENTPIPE_UNREACHABLE] = "it has no diagnostic socket, as with DOTNET_EnableDiagnostics=0",
        [EVENTPIPE_SILENT] = "the runtime does not answer on its diagnostic socket",
        [EVENTPIPE_HUNG_UP] = "the runtime closed its diagnostic socket",
        [EVENTPIPE_REFUSED] = "the runtime refused to trace",
    };
    /* The runtime's end of the connection must not be a standard descriptor either. */
    descriptors_fill_standard();
    EventPipeOutcome outcome = eventpipe_start(own_server, config, &spool->session);
    /* It answers before it has set the stream going. */
    if (outcome == EVENTPIPE_STARTED)
        eventpipe_await_idle(own_server);
    descriptors_free_standard();
    spool->failure = failures[outcome];
    return !spool->failure && descriptor_adopt(&spool->stream, spool->session.stream);
}

static void keep(StreamSpool *spool, const void *bytes, size_t size)
{
    if (!descriptor_is_ours(&spool->file)) {
        spool->failure = "the program closed the trace's file descriptor";
    } else if (!quiet_write(spool->file.fd, bytes, size)) {
        spool->failure = strerror(errno);
        nettrace_spool_give_up(spool->file.fd);
    }
}

bool stream_spool_copy(StreamSpool *spool)
{
    char block[16 << 10];
    while (descriptor_is_ours(&spool->stream)) {
        ssize_t size = recv(spool->stream.fd, block, sizeof block, MSG_DONTWAIT);
        if (size <= 0)
            return size < 0 && errno == EAGAIN;
        if (!spool->failure)
            keep(spool, block, (size_t)size);
    }
    return false;
}

void stream_spool_close(StreamSpool *spool, bool discards)
{
    if (discards && spool->file.fd >= 0 && !spool->place.obstacle)
        unlink(spool->place.path);
    if (descriptor_is_ours(&spool->stream))
        close(spool->stream.fd);
    if (descriptor_is_ours(&spool->file))
        close(spool->file.fd);
    spool->stream.fd = spool->file.fd = -1;
}
