#include "runtime/jvm/attach.h"

#include "base/error.h"
#include "format/handover/variables.h"
#include "record/agents.h"
#include "record/local_socket.h"
#include "record/process_status.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    RETRY_US = 20000,
    TRIES_FOR_A_SIGNAL = 150,
    MOST_SIGNALS = 3,
    LONGEST_ARGUMENT = 1023,
};

gboolean jvm_attach_check(pid_t pid, GError **error)
{
    if (!process_check_is_ours(pid, error))
        return FALSE;
    const char *refusal = "-XX:+DisableAttachMechanism";
    if (process_file_mentions(pid, "cmdline", refusal) ||
        process_file_mentions(pid, "environ", refusal))
        return fail(error,
                    "process %d was started with %s, which forbids attaching; start it without "
                    "that, or under `jitwick record`",
                    (int)pid, refusal);
    return TRUE;
}

/* The JVM knows itself by its id in its own namespace. */
static char *path_in_tmp(pid_t pid, const char *name)
{
    return g_strdup_printf("/proc/%d/root/tmp/%s%d", (int)pid, name, (int)process_own_id(pid));
}

static gboolean catches_quit(pid_t pid)
{
    return process_status_number(pid, "SigCgt", 16) >> (SIGQUIT - 1) & 1;
}

/* The JVM opens its socket when it gets SIGQUIT and finds this file. One that does not catch the
 * signal yet would die of it, and one that is still starting drops it. */
static int open_socket(pid_t pid, GError **error)
{
    g_autofree char *path = path_in_tmp(pid, ".java_pid");
    int fd = local_socket_connect(path, pid);
    if (fd >= 0)
        return fd;
    g_autofree char *request = path_in_tmp(pid, ".attach_pid");
    if (!g_file_set_contents_full(request, "", 0, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error))
        return -1;
    for (int tries = 0, next_signal = 0;
         fd < 0 && tries < MOST_SIGNALS * TRIES_FOR_A_SIGNAL && kill(pid, 0) == 0; tries++) {
        if (tries >= next_signal && catches_quit(pid) && kill(pid, SIGQUIT) == 0)
            next_signal = tries + TRIES_FOR_A_SIGNAL;
        g_usleep(RETRY_US);
        fd = local_socket_connect(path, pid);
    }
    g_unlink(request);
    if (fd < 0)
        fail(error,
             "process %d did not open its attach socket; it may have ended, be stopped, or forbid "
             "attaching",
             (int)pid);
    return fd;
}

/* The first line has the JVM's own result. The second has the agent's, which Java 8 gives as a bare
 * number. G_MAXULONG if the agent did not run. */
static gulong result_of_agent(const char *reply)
{
    static const char lead[] = "return code: ";
    const char *code = reply + strcspn(reply, "\n");
    code = strstr(code, lead) ? strstr(code, lead) + strlen(lead) : code + (*code != '\0');
    return g_ascii_isdigit(*code) ? strtoul(code, NULL, 10) : G_MAXULONG;
}

static gboolean judge_reply(pid_t pid, char *reply, GError **error)
{
    static const char *const causes[] = {
        [ATTACH_BUSY] = "it is already being recorded",
        [ATTACH_FAILED] = "the agent could not start recording; its stderr has the cause",
        [ATTACH_UNSUPPORTED] = "its VM cannot give these events; its stderr has the cause",
    };
    gulong result = result_of_agent(reply);
    if (result == ATTACH_DONE)
        return TRUE;
    if (result < G_N_ELEMENTS(causes))
        return fail(error, "process %d: %s", (int)pid, causes[result]);
    if (!*reply)
        return fail(error, "process %d ended before it answered", (int)pid);
    /* The JVM's own words follow a line with a number. Java 8 has none. */
    char *words = g_strstrip(g_strdelimit(reply + strcspn(reply, "\n"), "\n", ' '));
    g_autofree char *agent = agent_path(JVM_AGENT);
    return *words ? fail(error, "process %d did not load the agent: %s", (int)pid, words)
                  : fail(error, "process %d cannot load %s; check that it can read that path",
                         (int)pid, agent);
}

gboolean jvm_attach(pid_t pid, const char *agent_options, GError **error)
{
    if (strlen(agent_options) > LONGEST_ARGUMENT)
        return fail(error,
                    "the patterns and the trace's path are too long: they make %zu bytes of "
                    "options, and a JVM takes %d",
                    strlen(agent_options), LONGEST_ARGUMENT);
    int fd = open_socket(pid, error);
    if (fd < 0)
        return FALSE;
    g_autofree char *agent = agent_path(JVM_AGENT);
    g_autoptr(GString) request = g_string_new(NULL);
    /* The version of the protocol, the command, and that the path is absolute. */
    const char *const words[] = {"1", "load", agent, "true", agent_options};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_string_append_len(request, words[i], (gssize)strlen(words[i]) + 1);
    g_autofree char *reply = local_socket_exchange(fd, request->str, request->len);
    return judge_reply(pid, reply, error);
}
