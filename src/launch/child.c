#include "launch/child.h"

#include "model/error.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char *child_find_program(const char *name, GError **error)
{
    char *path = g_find_program_in_path(name);
    if (path)
        return path;
    gboolean exists = g_file_test(name, G_FILE_TEST_EXISTS);
    gboolean is_assembly = g_str_has_suffix(name, ".exe") || g_str_has_suffix(name, ".dll");
    gboolean is_unusable = exists && strchr(name, '/');
    g_set_error(error, JITWICK_ERROR, is_unusable ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND,
                "%s: %s%s", name, is_unusable ? "not an executable file" : "command not found",
                exists && is_assembly ? "; put `mono` before it" : "");
    return NULL;
}

static int spawn(Child *child, char **command, char **environment, const int *streams)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; streams && fd <= STDERR_FILENO; fd++) {
        if (streams[fd] != fd)
            posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &child->original_mask);
    int cause = posix_spawnp(&child->pid, command[0], &actions, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

gboolean child_start(Child *child, char **command, char **environment, const int *streams,
                     GError **error)
{
    static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD};
    sigemptyset(&child->signals);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_on); i++)
        sigaddset(&child->signals, passed_on[i]);
    /* Blocked and not ignored, which the child would inherit. Our writes then fail with an errno.
     */
    sigset_t blocked = child->signals;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &child->original_mask);
    /* If it were ignored, the child's status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);

    int cause = spawn(child, command, environment, streams);
    if (cause)
        g_set_error(error, JITWICK_ERROR, cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
                    "%s: %s%s", command[0], g_strerror(cause),
                    cause != ENOEXEC                       ? ""
                    : g_str_has_suffix(command[0], ".exe") ? "; put `mono` before it"
                                                           : "; a script needs a #! line");
    return !cause;
}

void child_release(const Child *child)
{
    sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
}

/* The terminal sends its signals to the whole foreground group, so the child has them already. The
 * exception is a hang-up, which goes to the session's leader alone. */
static gboolean reached_only_us(const siginfo_t *info)
{
    return info->si_code != SI_KERNEL || (info->si_signo == SIGHUP && getsid(0) == getpid());
}

gboolean child_wait(const Child *child, guint timeout_ms, ChildEnd *end)
{
    struct timespec timeout = {timeout_ms / 1000, (long)(timeout_ms % 1000) * 1000000};
    siginfo_t info;
    int received = sigtimedwait(&child->signals, &info, &timeout);
    if (received > 0 && received != SIGCHLD && reached_only_us(&info))
        kill(child->pid, received);
    int status;
    if (received != SIGCHLD || waitpid(child->pid, &status, WNOHANG) != child->pid)
        return FALSE;
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    *end = (ChildEnd){child->pid, (guint64)g_get_monotonic_time() * 1000, signal,
                      signal ? 128 + signal : WEXITSTATUS(status)};
    return TRUE;
}
