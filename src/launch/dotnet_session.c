#include "launch/dotnet_session.h"

#include "launch/local_socket.h"
#include "launch/process_status.h"
#include "model/error.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define IPC_MAGIC "DOTNET_IPC_V1"

enum {
    SET_EVENTPIPE = 0x02,
    SET_SERVER = 0xff,
    STOP_TRACING = 0x01,
    COLLECT_TRACING_2 = 0x03,
    SERVER_OK = 0x00,
    FORMAT_NETTRACE = 1,
    /* The answer to a request for a snapshot comes after the collection. */
    PATIENCE_MS = 120000,
    START_TIME_FIELD = 22,
};

typedef struct {
    char magic[sizeof IPC_MAGIC];
    guint16 size;
    guint8 command_set;
    guint8 command;
    guint16 reserved;
} IpcHeader;

/* Its own temporary folder, through its own root. -1, with errno set, if that is out of reach. */
static int open_socket_folder(pid_t pid)
{
    gsize size = 0;
    g_autofree char *environment = process_read(pid, "environ", &size);
    const char *folder = "/tmp";
    for (const char *at = environment; at && at < environment + size; at += strlen(at) + 1) {
        if (g_str_has_prefix(at, "TMPDIR=") && at[strlen("TMPDIR=")])
            folder = at + strlen("TMPDIR=");
    }
    g_autofree char *path =
        g_strdup_printf("/proc/%d/%s/%s", (int)pid, *folder == '/' ? "root" : "cwd", folder);
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* The time at which the process started tells it from an earlier one with its id. */
static char *socket_name(pid_t pid)
{
    g_autofree char *stat = process_read(pid, "stat", NULL);
    const char *at = stat ? strrchr(stat, ')') : NULL;
    for (int field = 2; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    return g_strdup_printf("dotnet-diagnostic-%d-%" G_GUINT64_FORMAT "-socket",
                           (int)process_own_id(pid), at ? g_ascii_strtoull(at, NULL, 10) : 0);
}

gboolean dotnet_has_socket(pid_t pid)
{
    int folder = open_socket_folder(pid);
    if (folder < 0)
        return FALSE;
    g_autofree char *name = socket_name(pid);
    gboolean exists = faccessat(folder, name, F_OK, 0) == 0;
    close(folder);
    return exists;
}

gboolean dotnet_runs_in(pid_t pid)
{
    return process_file_mentions(pid, "maps", "/libcoreclr.so") || dotnet_has_socket(pid);
}

static int connect_to(pid_t pid, GError **error)
{
    g_autofree char *name = socket_name(pid);
    int folder = open_socket_folder(pid);
    /* The whole path could be too long for the address of a socket. */
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/%s", folder, name);
    int fd = folder >= 0 ? local_socket_connect(path, pid) : -1;
    if (fd < 0 && errno == EACCES)
        fail(error, "process %d: permission denied; only its owner can record it", (int)pid);
    else if (fd < 0 && errno == ENOENT)
        fail(error,
             "process %d has no diagnostic socket: it has ended, was started with "
             "DOTNET_EnableDiagnostics=0, or its socket was removed from its temporary folder",
             (int)pid);
    else if (fd < 0)
        fail(error, "process %d: its diagnostic socket: %s", (int)pid, g_strerror(errno));
    if (folder >= 0)
        close(folder);
    return fd;
}

/* Returns the connection, on which the answer will come. */
static int send_request(pid_t pid, guint8 command, GByteArray *payload, GError **error)
{
    IpcHeader header = {IPC_MAGIC, (guint16)(sizeof header + payload->len), SET_EVENTPIPE, command};
    g_byte_array_prepend(payload, (guint8 *)&header, sizeof header);
    int fd = connect_to(pid, error);
    if (fd < 0 || send(fd, payload->data, payload->len, MSG_NOSIGNAL) == (ssize_t)payload->len)
        return fd;
    fail(error, "process %d: its diagnostic socket: %s", (int)pid, g_strerror(errno));
    close(fd);
    return -1;
}

static void add_number(GByteArray *payload, guint64 number, guint width)
{
    g_byte_array_append(payload, (guint8 *)&number, width);
}

static gboolean take_answer(DotnetSession *session, GError **error)
{
    IpcHeader header;
    if (poll(&(struct pollfd){session->stream, POLLIN}, 1, PATIENCE_MS) == 0)
        return fail(error, "process %d does not answer on its diagnostic socket",
                    (int)session->pid);
    if (recv(session->stream, &header, sizeof header, MSG_WAITALL) != sizeof header ||
        memcmp(header.magic, IPC_MAGIC, sizeof header.magic) != 0)
        return fail(error, "process %d ended before it answered", (int)session->pid);
    /* An error has a shorter code in place of the id, and then the connection is closed. */
    if (recv(session->stream, &session->id, sizeof session->id, MSG_WAITALL) !=
            sizeof session->id ||
        header.command_set != SET_SERVER || header.command != SERVER_OK)
        return fail(error, "process %d: the runtime refused to trace, with error 0x%08x",
                    (int)session->pid, (guint32)session->id);
    return TRUE;
}

gboolean dotnet_session_start(DotnetSession *session, pid_t pid, EventPipeConfig config,
                              GError **error)
{
    /* It would never answer, and would start the session when it goes on. */
    if (process_file_mentions(pid, "status", "\nState:\tT"))
        return fail(error, "process %d is stopped", (int)pid);
    g_autoptr(GByteArray) payload = g_byte_array_new();
    add_number(payload, EVENTPIPE_BUFFER_MB, 4);
    add_number(payload, FORMAT_NETTRACE, 4);
    add_number(payload, config.wants_rundown != FALSE, 1);
    add_number(payload, config.provider_count, 4);
    for (guint i = 0; i < config.provider_count; i++) {
        const Provider *provider = &config.providers[i];
        add_number(payload, provider->keywords, 8);
        add_number(payload, provider->level, 4);
        add_number(payload, strlen(provider->name) + 1, 4);
        for (gsize at = 0; at <= strlen(provider->name); at++)
            add_number(payload, (guint8)provider->name[at], 2);
        add_number(payload, 0, 4);
    }
    *session = (DotnetSession){pid, 0, send_request(pid, COLLECT_TRACING_2, payload, error)};
    if (session->stream < 0)
        return FALSE;
    if (take_answer(session, error))
        return TRUE;
    close(session->stream);
    return FALSE;
}

static gboolean append_all(int fd, const char *bytes, gsize size)
{
    for (ssize_t written; size > 0; bytes += written, size -= (gsize)written) {
        if ((written = write(fd, bytes, size)) < 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean has_data(const DotnetSession *session, guint wait_ms)
{
    return poll(&(struct pollfd){session->stream, POLLIN}, 1, (int)wait_ms) > 0;
}

gboolean dotnet_session_copy(DotnetSession *session, int to, const char *path, guint wait_ms,
                             GError **error)
{
    char block[1 << 16];
    if (!has_data(session, wait_ms))
        return TRUE;
    ssize_t size = recv(session->stream, block, sizeof block, 0);
    session->has_ended = size <= 0;
    return size <= 0 || to < 0 || append_all(to, block, (gsize)size) || fail_errno(error, path);
}

gboolean dotnet_session_finish(DotnetSession *session, int to, const char *path, GError **error)
{
    g_autoptr(GByteArray) payload = g_byte_array_new();
    add_number(payload, session->id, 8);
    /* The answer comes once the stream has been read to its end, and adds nothing to that. A
     * process that cannot be asked is ending, and closes the stream too. */
    int request = session->has_ended ? -1 : send_request(session->pid, STOP_TRACING, payload, NULL);
    gint64 latest_us = g_get_monotonic_time() + G_USEC_PER_SEC;
    gboolean succeeded = TRUE;
    while (succeeded && !session->has_ended) {
        if (!has_data(session, request < 0 ? 1000 : PATIENCE_MS) ||
            (request < 0 && g_get_monotonic_time() > latest_us))
            succeeded = fail(error, "process %d did not end its trace", (int)session->pid);
        else
            succeeded = dotnet_session_copy(session, to, path, 0, error);
    }
    /* But the runtime must not find it closed. */
    if (request >= 0 && succeeded)
        poll(&(struct pollfd){request, POLLIN}, 1, 1000);
    if (request >= 0)
        close(request);
    close(session->stream);
    return succeeded;
}
