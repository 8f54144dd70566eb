#include "record/witness.h"

#include "record/process_status.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITNESS_NAME "signal-witness"

enum {
    FORGET_ALL = 0,
    /* systemd and `timeout` signal the main process first, and the others just afterwards. */
    PATIENCE_NS = 50 * 1000 * 1000,
    STALE_MS = 200,
    /* It may have been stopped. */
    ANSWER_SECONDS = 2,
};

static pid_t witness;
static int line = -1;

/* `pkill jitwick`, with or without -f, means the recorder, whose program must then get the signal.
 */
static void take_another_name(void)
{
    prctl(PR_SET_NAME, WITNESS_NAME);
    g_autofree char *words = NULL;
    gsize size;
    if (!g_file_get_contents("/proc/self/cmdline", &words, &size, NULL))
        return;
    memset(program_invocation_name, 0, size);
    g_strlcpy(program_invocation_name, WITNESS_NAME, size);
}

static void forget_all(const sigset_t *signals)
{
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
        continue;
}

/* A signal that the parent neither has nor asks about came to its children only, as by `pkill -P`.
 * Kept, it would make the parent's next one pass for the group's. */
static void wait_for_question(int pending, const sigset_t *signals)
{
    struct pollfd waits[] = {{STDIN_FILENO, POLLIN}, {pending, POLLIN}};
    while (poll(waits, 2, -1) > 0 && poll(waits, 1, STALE_MS) == 0) {
        if (process_status_number(getppid(), "ShdPnd", 16) == 0 && poll(waits, 1, 0) == 0)
            forget_all(signals);
    }
}

G_GNUC_NORETURN static void answer_questions(int fd, const sigset_t *signals)
{
    /* It must hold neither the program's pipes nor the trace's lock. */
    dup2(fd, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    take_another_name();
    int pending = signalfd(-1, signals, 0);
    for (int signal; wait_for_question(pending, signals),
                     recv(STDIN_FILENO, &signal, sizeof signal, 0) == sizeof signal;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, signal);
        if (signal == FORGET_ALL)
            forget_all(signals);
        char saw =
            (char)(signal != FORGET_ALL &&
                   sigtimedwait(&wanted, NULL, &(struct timespec){0, PATIENCE_NS}) == signal);
        send(STDIN_FILENO, &saw, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

void witness_start(const sigset_t *signals)
{
    if (line >= 0) {
        witness_saw(FORGET_ALL);
        return;
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    if ((witness = fork()) == 0)
        answer_questions(ends[1], signals);
    close(ends[1]);
    line = ends[0];
    setsockopt(line, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ANSWER_SECONDS, 0},
               sizeof(struct timeval));
    atexit(witness_stop);
}

gboolean witness_saw(int signal)
{
    char saw = 0;
    if (send(line, &signal, sizeof signal, MSG_NOSIGNAL) == sizeof signal) {
        ssize_t size;
        while ((size = recv(line, &saw, 1, 0)) < 0 && errno == EINTR)
            continue;
        if (size == 1)
            return saw;
    }
    witness_stop();
    return FALSE;
}

void witness_stop(void)
{
    if (line >= 0)
        close(line);
    if (witness > 0 && kill(witness, SIGKILL) == 0)
        waitpid(witness, NULL, 0);
    line = -1;
    witness = 0;
}
