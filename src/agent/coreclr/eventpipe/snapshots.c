#include "agent/coreclr/eventpipe/snapshots.h"

#include "agent/core/os/helper_thread.h"
#include "agent/core/os/message.h"
#include "agent/coreclr/eventpipe/own_server.h"
#include "agent/coreclr/eventpipe/stream_spool.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    /* A runtime that is shutting down refuses, and that is no trouble. It is gone by then. */
    SHUTDOWN_MS = 2000
};

static struct {
    NettraceSpool name;
    const char *folder;
    uint32_t interval_ms;
} plan;

static void sleep_ms(uint32_t ms)
{
    nanosleep(&(struct timespec){ms / 1000, (long)(ms % 1000) * 1000000}, NULL);
}

static void stop_and_copy(StreamSpool *spool)
{
    descriptors_fill_standard();
    Descriptor request;
    bool is_asked = descriptor_adopt(&request, eventpipe_request_stop(own_server, &spool->session));
    while (is_asked && eventpipe_has_input(spool->stream.fd, EVENTPIPE_PATIENCE_MS) &&
           stream_spool_copy(spool))
        continue;
    if (is_asked && eventpipe_has_input(request.fd, EVENTPIPE_PATIENCE_MS))
        stream_spool_copy(spool);
    if (descriptor_is_ours(&request))
        close(request.fd);
    descriptors_free_standard();
}

const char *snapshots_take(NettraceSpool name, const char *folder)
{
    static pthread_mutex_t using_server = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&using_server);
    name.settings = EVENT_HEAP | NETTRACE_IS_EXTRA;
    StreamSpool spool;
    if (stream_spool_create(&spool, name, folder) &&
        stream_spool_start(&spool, eventpipe_snapshot_config()))
        stop_and_copy(&spool);
    if (!spool.failure && !nettrace_file_is_whole(spool.file.fd))
        spool.failure = "the runtime did not answer in full";
    if (!spool.failure && !handover_send(&spool.place, spool.file.fd, name.run))
        spool.failure = strerror(spool.place.obstacle);
    stream_spool_close(&spool, spool.failure != NULL);
    pthread_mutex_unlock(&using_server);
    return spool.failure;
}

static void *take_snapshots(void *unused)
{
    for (bool has_complained = false;;) {
        sleep_ms(plan.interval_ms);
        const char *failure = snapshots_take(plan.name, plan.folder);
        if (failure && !has_complained) {
            sleep_ms(SHUTDOWN_MS);
            agent_say("heap snapshots of process %d are missing from %s: %s", plan.name.pid,
                      plan.folder, failure);
            has_complained = true;
        }
    }
    return unused;
}

void snapshots_start(NettraceSpool name, const char *folder, uint32_t interval_ms)
{
    plan.name = name;
    plan.folder = folder;
    plan.interval_ms = interval_ms;
    if (!helper_thread_start(HELPER_THREAD_PREFIX "heap", take_snapshots))
        agent_say("process %d gets no heap snapshots: cannot start a thread", name.pid);
}
