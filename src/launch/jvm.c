#include "launch/jvm.h"

#include "format/handover.h"
#include "launch/agents.h"
#include "launch/jdk.h"
#include "model/error.h"

#include <string.h>

#define TOOL_OPTIONS "JAVA_TOOL_OPTIONS"

gboolean jvm_check_agent(GError **error)
{
    g_autofree char *path = agent_path(JVM_AGENT);
    if (!agent_exists(JVM_AGENT))
        return fail(error, "the Java agent is missing: %s; install a JDK and build jitwick again",
                    path);
    if (strpbrk(path, "=\""))
        return fail(error, "%s: an agent's path cannot hold = or \" so move jitwick elsewhere",
                    path);
    return TRUE;
}

static char *agent_option(void)
{
    g_autofree char *path = agent_path(JVM_AGENT);
    return g_strconcat("-agentpath:", path, NULL);
}

void jvm_add_agent(char ***command, char ***environment, const char *path,
                   const char *agent_options)
{
    g_autofree char *option = agent_option();
    const char *old = g_environ_getenv(*environment, TOOL_OPTIONS);
    g_autofree char *all = g_strconcat("\"", option, "\"", old ? " " : NULL, old, NULL);
    gboolean is_launcher = jdk_is_launcher(path);
    *environment = g_environ_setenv(*environment, HANDOVER_VARIABLE, agent_options, TRUE);
    *environment = g_environ_setenv(*environment,
                                    is_launcher ? HANDOVER_JAVA_VARIABLE : TOOL_OPTIONS, all, TRUE);
    if (!is_launcher)
        return;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *vm_option = jdk_vm_option(path, option);
    g_strv_builder_add(words, **command);
    g_strv_builder_add(words, vm_option);
    g_strv_builder_addv(words, (const char **)*command + 1);
    g_strfreev(*command);
    *command = g_strv_builder_end(words);
}

/* The agent says that it cannot record to this file, and so writes nothing. */
char *jvm_try(const char *path, gboolean *loads_agent)
{
    g_autofree char *option = agent_option();
    g_autofree char *failing = g_strconcat(option, "=output=/dev/null", NULL);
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
