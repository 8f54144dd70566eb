#include "launch/mono.h"

#include "format/handover.h"
#include "launch/agents.h"
#include "launch/program_file.h"
#include "model/error.h"

#include <string.h>

gboolean mono_check_agent(GError **error)
{
    g_autofree char *path = agent_path(MONO_AGENT);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail(error, "the Mono agent is missing: %s; build or install jitwick again", path);
    if (strpbrk(path, ":;"))
        return fail(error, "%s: a library path cannot hold : or ; so move jitwick elsewhere", path);
    return TRUE;
}

static char **prepend(char **environment, const char *name, const char *value,
                      const char *separator)
{
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *both = g_strjoin(separator, value, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, both, TRUE);
}

char **mono_add_library_path(char **environment, const char *folder)
{
    return prepend(environment, "LD_LIBRARY_PATH", folder, ":");
}

char **mono_add_agent(char **environment, const char *agent_options)
{
    g_autofree char *folder = agents_folder();
    environment = mono_add_library_path(environment, folder);
    environment = prepend(environment, "MONO_ENV_OPTIONS", "--profile=jitwick", " ");
    return g_environ_setenv(environment, HANDOVER_VARIABLE, agent_options, TRUE);
}

static gboolean runs_aot_compiler(char **command)
{
    while (*command && !g_str_equal(*command, "--aot") && !g_str_has_prefix(*command, "--aot="))
        command++;
    return *command != NULL;
}

char *mono_explain_no_agent(char **command, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    if (program_file_mentions(path, "MONO_ENV_OPTIONS") &&
        program_file_mentions(path, "mono_profiler_load")) {
        if (runs_aot_compiler(command))
            return g_strdup("Mono ran as the AOT compiler, which is never recorded");
        return g_strdup("Mono ended before it ran a program, or could not load the agent; with "
                        "MONO_LOG_LEVEL=debug MONO_LOG_MASK=profiler it says which");
    }
    if (program_file_mentions(path, "mono_jit_init"))
        return g_strdup_printf("%s embeds Mono, and so ignores MONO_ENV_OPTIONS; have it call "
                               "mono_profiler_load(\"jitwick\") before mono_jit_init",
                               name);
    return g_strdup_printf("%s started no Mono, JVM or .NET, or started one without passing on its "
                           "environment (as sudo and env -i do), or where jitwick is out of sight, "
                           "or .NET with DOTNET_EnableDiagnostics=0",
                           name);
}

char *mono_version(const char *path)
{
    g_autofree char *banner = NULL;
    char *command[] = {(char *)path, "--version", NULL};
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &banner, NULL,
                      NULL, NULL))
        return NULL;
    const char *lead = "Mono JIT compiler version ";
    const char *version = strstr(banner, lead);
    return version ? g_strndup(version + strlen(lead), strcspn(version + strlen(lead), " \n"))
                   : NULL;
}

/* Mono loads its profilers before it looks for the program. Takes over `environment`. */
static gboolean agent_speaks(const char *path, const char *option, char **environment)
{
    g_autofree char *messages = NULL;
    char *command[] = {(char *)path, (char *)option, "/dev/null", NULL};
    gboolean ran = g_spawn_sync(NULL, command, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                                NULL, &messages, NULL, NULL);
    g_strfreev(environment);
    return ran && strstr(messages, "jitwick: ");
}

/* The agent says that it cannot record to this file, and so writes nothing. */
gboolean mono_loads_agent(const char *path)
{
    return agent_speaks(path, "--profile=jitwick",
                        mono_add_agent(g_get_environ(), "output=/dev/null"));
}

/* The stock recorder prints its help on stdout, and exits. */
gboolean mono_loads_our_aot_recorder(const char *path)
{
    g_autofree char *folder = agents_folder();
    return agent_speaks(path, "--profile=aot:output=/dev/null,help",
                        mono_add_library_path(g_get_environ(), folder));
}
