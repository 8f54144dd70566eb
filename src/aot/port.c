#include "aot/port.h"

#include "base/error.h"
#include "base/tool.h"

#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 60,
    LARGEST_PROFILE = 256 << 20,
};

static gboolean forward_port(guint16 port, GError **error)
{
    g_autofree char *end = g_strdup_printf("tcp:%u", port);
    g_autoptr(GError) cause = NULL;
    g_auto(ToolResult) run = {0};
    if (tool_call((ToolCall){(char *[]){"adb", "forward", end, end, NULL}}, &run, &cause) &&
        tool_check(&run, &cause))
        return TRUE;
    gboolean has_complained = run.errors && *g_strstrip(run.errors);
    return fail(error, "adb forward: %s", has_complained ? run.errors : cause->message);
}

static gboolean ask(int fd, guint16 port, GByteArray *bytes)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {PATIENCE_SECONDS, 0};
    if (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        connect(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        send(fd, "save\n", strlen("save\n"), MSG_NOSIGNAL) < 0)
        return FALSE;
    guint8 block[1 << 16];
    ssize_t size;
    while ((size = recv(fd, block, sizeof block, 0)) > 0 && size <= LARGEST_PROFILE - bytes->len)
        g_byte_array_append(bytes, block, (guint)size);
    if (size != 0)
        errno = size > 0 ? EFBIG : errno == EAGAIN ? ETIMEDOUT : errno;
    return size == 0;
}

GByteArray *aot_port_fetch(guint16 port, gboolean through_adb, GError **error)
{
    if (through_adb && !forward_port(port, error))
        return NULL;
    GByteArray *bytes = g_byte_array_new();
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int cause = fd >= 0 && ask(fd, port, bytes) ? 0 : errno;
    if (fd >= 0)
        close(fd);
    if (!cause && bytes->len > 0)
        return bytes;
    g_byte_array_unref(bytes);
    if (cause == EFBIG)
        fail(error, "127.0.0.1:%u: it sent over %d MiB, which is too much for an AOT profile", port,
             LARGEST_PROFILE >> 20);
    else
        fail(error, "127.0.0.1:%u: %s; the program must be running with the recorder's port=%u",
             port, cause ? g_strerror(cause) : "it sent nothing", port);
    return NULL;
}
