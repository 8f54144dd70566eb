#include "launch/jvm.h"

#include "format/handover.h"
#include "format/preloading.h"
#include "launch/agents.h"
#include "model/error.h"

#include <string.h>

gboolean jvm_check_agent(GError **error)
{
    const char *missing = !agent_exists(JVM_AGENT)      ? JVM_AGENT
                          : !agent_exists(PRELOAD_NAME) ? PRELOAD_NAME
                                                        : NULL;
    g_autofree char *path = agent_path(missing ? missing : JVM_AGENT);
    if (missing)
        return fail(error, "the Java agent is missing: %s; install a JDK and build jitwick again",
                    path);
    if (strpbrk(path, "=:;"))
        return fail(error, "%s: an agent's path cannot hold = : or ; so move jitwick elsewhere",
                    path);
    return TRUE;
}

typedef struct {
    char **command;
    char **environment;
} Copies;

static int copy_start(const ProgramStart *program, void *copies)
{
    *(Copies *)copies = (Copies){.command = g_strdupv((char **)program->arguments),
                                 .environment = g_strdupv((char **)program->environment)};
    return 0;
}

void jvm_add_agent(char ***command, char ***environment, const char *path,
                   const char *agent_options, const Notices *notices)
{
    g_autofree char *folder = agents_folder();
    g_auto(GStrv) words = *command;
    g_auto(GStrv) settings = g_environ_setenv(*environment, HANDOVER_VARIABLE, agent_options, TRUE);
    settings = g_environ_setenv(settings, HANDOVER_AGENTS_VARIABLE, folder, TRUE);
    settings = g_environ_setenv(settings, HANDOVER_NOTICES_VARIABLE, notices_token(notices), TRUE);
    Copies copies;
    preloading_start(&(ProgramStart){.file = path, .arguments = words, .environment = settings},
                     copy_start, &copies);
    *command = copies.command;
    *environment = copies.environment;
}

/* The agent says that it cannot record to this file, and so writes nothing. */
char *jvm_try(const char *path, gboolean *loads_agent)
{
    g_autofree char *agent = agent_path(JVM_AGENT);
    g_autofree char *failing = g_strconcat("-agentpath:", agent, "=output=/dev/null", NULL);
    char *command[] = {(char *)path, "-version", NULL, NULL};
    g_autofree char *banner = NULL;
    g_autofree char *messages = NULL;
    const char *lead = " version \"";
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &banner,
                      NULL, NULL) ||
        !strstr(banner, lead))
        return NULL;
    command[1] = failing;
    command[2] = "-version";
    *loads_agent = g_spawn_sync(NULL, command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                                &messages, NULL, NULL) &&
                   strstr(messages, "jitwick: ");
    const char *version = strstr(banner, lead) + strlen(lead);
    return g_strndup(version, strcspn(version, "\""));
}
