#include "format/handover/bystander.h"

#include "format/handover/variables.h"

#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

const char *bystander_variable(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    }
    return NULL;
}

/* Fills those of 0, 1 and 2 that are closed with descriptors on which a read or a write fails just
 * as before. Returns a bit for each. */
static unsigned hold_standard_descriptors(void)
{
    unsigned held = 0;
    int fd;
    while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        held |= 1U << fd;
    if (fd >= 0)
        close(fd);
    return held;
}

static void release_standard_descriptors(unsigned held)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (held >> fd & 1)
            close(fd);
    }
}

int bystander_open(const char *path)
{
    unsigned held = hold_standard_descriptors();
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    release_standard_descriptors(held);
    return fd;
}

unsigned bystander_notice_address(const char *token, struct sockaddr_un *address)
{
    static const char lead[] = "\0jitwick-notices-";
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path, lead, sizeof lead - 1);
    memcpy(address->sun_path + sizeof lead - 1, token, NOTICE_TOKEN_LENGTH / 2);
    return offsetof(struct sockaddr_un, sun_path) + sizeof lead - 1 + NOTICE_TOKEN_LENGTH / 2;
}

bool bystander_notify(char *const *environment, NoticeKind kind, const char *const *parts)
{
    const char *token = bystander_variable(environment, HANDOVER_NOTICES_VARIABLE);
    if (!token || strlen(token) != NOTICE_TOKEN_LENGTH)
        return false;
    char notice[NOTICE_MOST_BYTES];
    memcpy(notice, token, NOTICE_TOKEN_LENGTH);
    size_t size = NOTICE_TOKEN_LENGTH;
    notice[size++] = (char)kind;
    for (; *parts; parts++) {
        size_t length = strnlen(*parts, sizeof notice - size);
        memcpy(notice + size, *parts, length);
        size += length;
    }

    struct sockaddr_un address;
    socklen_t address_size = bystander_notice_address(token, &address);
    unsigned held = hold_standard_descriptors();
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    release_standard_descriptors(held);
    if (fd < 0)
        return false;
    bool is_sent = connect(fd, (struct sockaddr *)&address, address_size) == 0 &&
                   send(fd, notice, size, MSG_NOSIGNAL) > 0;
    close(fd);
    return is_sent;
}
