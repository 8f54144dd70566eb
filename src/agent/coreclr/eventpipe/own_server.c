#include "agent/coreclr/eventpipe/own_server.h"

#include "agent/core/os/descriptor.h"
#include "format/handover/dotnet.h"
#include "format/nettrace/spool_name.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    /* The runtime makes its socket early, so the number is low. */
    MOST_DESCRIPTORS_SEARCHED = 1024,
    /* The runtime tries the spare port at least twice a second. */
    SPARE_PORT_WAIT_MS = 3000,
    GREETING_SIZE = 34,
};

/* Returns `fd`, or closes it and returns -1 if another process is at its other end. */
static int if_from_this_process(int fd)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        peer.pid == getpid())
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static int connect_to(const struct sockaddr_un *address)
{
    int fd = descriptor_socket(AF_UNIX, SOCK_STREAM);
    if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof *address) == 0)
        return if_from_this_process(fd);
    close(fd);
    return -1;
}

/* The name is taken from the runtime's own descriptor. A file with the expected name may belong to
 * a process that has the same id in another namespace. */
static int connect_to_usual_socket(void)
{
    char name[48];
    snprintf(name, sizeof name, "/dotnet-diagnostic-%d-", (int)getpid());
    int fd = -1;
    for (int listener = 0; fd < 0 && listener < MOST_DESCRIPTORS_SEARCHED; listener++) {
        struct sockaddr_un address = {0};
        socklen_t size = sizeof address - 1; /* so that the path ends */
        if (getsockname(listener, (struct sockaddr *)&address, &size) == 0 &&
            address.sun_family == AF_UNIX && strstr(address.sun_path, name))
            fd = connect_to(&address);
    }
    return fd;
}

/* Gives `listener` a name for a moment, and returns a descriptor that stands for that file. */
static int bind_in(const char *folder, int listener)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path, sizeof address.sun_path, "%s/jitwick-port-%" PRIx64,
                          folder, nettrace_spool_new_key());
    if (length >= (int)sizeof address.sun_path ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0)
        return -1;
    int file = descriptor_open(address.sun_path, O_PATH, 0);
    unlink(address.sun_path);
    return file;
}

static bool place_at_spare_port(int listener)
{
    const char *const folders[] = {"/dev/shm", "/tmp", getenv("TMPDIR")};
    int file = -1;
    for (size_t i = 0; file < 0 && i < sizeof folders / sizeof *folders; i++)
        file = folders[i] && *folders[i] ? bind_in(folders[i], listener) : -1;
    if (file < 0)
        return false;
    /* Unlike dup2, this never takes a number from the program. */
    int placed = listen(listener, 1) == 0 ? fcntl(file, F_DUPFD_CLOEXEC, DOTNET_SPARE_PORT_FD) : -1;
    close(file);
    if (placed > DOTNET_SPARE_PORT_FD)
        close(placed);
    return placed == DOTNET_SPARE_PORT_FD;
}

static bool open_spare_port(Descriptor *listener)
{
    const char *ports = dotnet_setting(environ, "DiagnosticPorts");
    if (!ports || !strstr(ports, DOTNET_SPARE_PORT) || !dotnet_has_server(environ))
        return false;
    int fd = descriptor_socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK);
    if (fd >= 0 && fchmod(fd, S_IRUSR | S_IWUSR) == 0 && place_at_spare_port(fd))
        return descriptor_adopt(listener, fd);
    if (fd >= 0)
        close(fd);
    return false;
}

/* The runtime connects, greets and waits for a request. After that it connects again. */
static int accept_on_spare_port(const Descriptor *listener)
{
    if (!descriptor_is_ours(listener) || !eventpipe_has_input(listener->fd, SPARE_PORT_WAIT_MS))
        return -1;
    descriptors_fill_standard();
    int fd = if_from_this_process(accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC));
    descriptors_free_standard();
    char greeting[GREETING_SIZE];
    if (fd < 0 || (eventpipe_has_input(fd, SPARE_PORT_WAIT_MS) &&
                   recv(fd, greeting, sizeof greeting, MSG_WAITALL) == sizeof greeting))
        return fd;
    close(fd);
    return -1;
}

static int connect_to_own_server(void *unused)
{
    (void)unused;
    static Descriptor spare_port = {.fd = -1};
    int fd = spare_port.fd < 0 ? connect_to_usual_socket() : -1;
    if (fd < 0 && (spare_port.fd >= 0 || open_spare_port(&spare_port)))
        fd = accept_on_spare_port(&spare_port);
    return fd;
}

const EventPipeServer own_server = {connect_to_own_server};
