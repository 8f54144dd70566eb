/* jitwick doctor: lists the runtimes and the agents, and tries each runtime with its agent. */
#include "cli/command.h"
#include "launch/agents.h"
#include "launch/dotnet.h"
#include "launch/jvm.h"
#include "launch/mono.h"
#include "model/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Each `name` on the PATH, once however many links lead to it. */
static GPtrArray *find_on_path(const char *name)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
        char *target = g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? realpath(path, NULL) : NULL;
        if (target && g_hash_table_add(seen, target))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    return paths;
}

static void list_javas(void)
{
    g_autoptr(GPtrArray) javas = find_on_path("java");
    if (javas->len == 0)
        puts("  no java on the PATH; on Debian, install default-jre-headless");
    for (guint i = 0; i < javas->len; i++) {
        gboolean loads_agent;
        g_autofree char *version = jvm_try(javas->pdata[i], &loads_agent);
        g_autofree char *label = g_strconcat("Java ", version ? version : "(does not start)", NULL);
        printf("  %-22s %s%s\n", label, (char *)javas->pdata[i],
               !version      ? ""
               : loads_agent ? " (loads the agent)"
                             : " (cannot load the agent)");
    }
}

static void list_dotnets(void)
{
    g_autoptr(GPtrArray) hosts = find_on_path("dotnet");
    if (hosts->len == 0)
        puts("  no dotnet on the PATH; a self-contained .NET program needs none");
    for (guint i = 0; i < hosts->len; i++) {
        g_autofree char *versions = dotnet_list_runtimes(hosts->pdata[i]);
        g_autofree char *label =
            g_strconcat(".NET ", versions ? versions : "(has no runtime)", NULL);
        printf("  %-22s %s\n", label, (char *)hosts->pdata[i]);
    }
}

static void list_monos(void)
{
    g_autoptr(GPtrArray) monos = find_on_path("mono");
    if (monos->len == 0)
        puts("  no mono on the PATH; on Debian, install mono-runtime");
    for (guint i = 0; i < monos->len; i++) {
        g_autofree char *version = mono_version(monos->pdata[i]);
        g_autofree char *label = g_strconcat("Mono ", version ? version : "(does not start)", NULL);
        printf("  %-22s %s%s\n", label, (char *)monos->pdata[i],
               !version                            ? ""
               : mono_loads_agent(monos->pdata[i]) ? " (loads the agent)"
                                                   : " (cannot load the agent)");
        if (version)
            printf("  %-22s --profile=aot loads %s\n", "",
                   mono_loads_our_aot_recorder(monos->pdata[i])
                       ? "jitwick's recorder"
                       : "the stock recorder, unless jitwick's is in LD_PRELOAD");
    }
}

static void list_agents(void)
{
    static const struct {
        const char *option;
        const char *file_name;
    } agents[] = {
        {"--profile=jitwick", MONO_AGENT},       {"--profile=logging", MONO_AGENT_OLD_NAME},
        {"--profile=jitwick-aot", AOT_RECORDER}, {"--profile=aot", AOT_RECORDER_STOCK_NAME},
        {"jitwick warm", WARM_LOADER},           {"java -agentpath", JVM_AGENT},
        {"record on .NET", DOTNET_AGENT}};
    puts("\nAgents");
    for (size_t i = 0; i < G_N_ELEMENTS(agents); i++) {
        g_autofree char *path = agent_path(agents[i].file_name);
        printf("  %-22s %s%s\n", agents[i].option, path,
               agent_exists(agents[i].file_name) ? "" : " (missing)");
    }
    g_autofree char *folder = agents_folder();
    g_autofree char *quoted = g_shell_quote(folder);
    printf("\nTo load one by hand:\n  LD_LIBRARY_PATH=%s mono --profile=jitwick:jit,calls app.exe\n"
           "  java -agentpath:%s/" JVM_AGENT "=counts,output=app.jwk -jar app.jar\n",
           quoted, quoted);
}

static int run(const void *arguments, char **operands, GError **error)
{
    (void)arguments;
    if (operands[0])
        return fail_usage(error, "doctor takes no arguments");
    puts("Runtimes");
    list_monos();
    list_javas();
    list_dotnets();
    list_agents();
    return 0;
}

const Command doctor_command = {
    .name = "doctor",
    .operands = "",
    .help = "list the runtimes found and the agents' paths",
    .options = (const Option[]){{0}},
    .run = run,
};
