#include "record/witness.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITNESS_NAME "signal-witness"

enum {
    FORGET_ALL = 0,
    /* systemd and `timeout` signal the main process first, and the others just afterwards. */
    PATIENCE_NS = 50 * 1000 * 1000,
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

G_GNUC_NORETURN static void answer_questions(int fd, const sigset_t *signals)
{
    /* It must hold neither the program's pipes nor the trace's lock. */
    dup2(fd, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    take_another_name();
    for (int signal; recv(STDIN_FILENO, &signal, sizeof signal, 0) == sizeof signal;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, signal);
        while (signal == FORGET_ALL && sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
            continue;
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
