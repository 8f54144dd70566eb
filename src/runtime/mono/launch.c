#include "runtime/mono/launch.h"

#include "base/error.h"
#include "format/handover/variables.h"
#include "record/agents.h"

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
