/* jitwick doctor: lists the runtimes and the agents, and tries each runtime with its agent. */
#include "base/error.h"
#include "cli/command.h"
#include "record/agents.h"
#include "runtime/doctor_line.h"
#include "runtime/runtime.h"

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

static void examine_all(const Runtime *runtime)
{
    g_autoptr(GPtrArray) paths = find_on_path(runtime->command);
    if (paths->len == 0)
        printf("  no %s on the PATH; %s\n", runtime->command, runtime->advice);
    for (guint i = 0; i < paths->len; i++)
        runtime->examine(paths->pdata[i]);
}

static void list_agents(const Runtime *runtime)
{
    for (const AgentFile *agent = runtime->agents; agent->file_name; agent++) {
        g_autofree char *path = agent_path(agent->file_name);
        doctor_line(agent->use, path, agent_exists(agent->file_name) ? "" : " (missing)");
    }
}

static void show_loading_by_hand(const Runtime *runtime)
{
    if (!runtime->loading_by_hand)
        return;
    g_autofree char *folder = agents_folder();
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *command = runtime->loading_by_hand(quoted);
    printf("  %s\n", command);
}

static void print_section(const char *heading, void (*print)(const Runtime *runtime))
{
    puts(heading);
    for (const Runtime *const *runtime = runtimes; *runtime; runtime++)
        print(*runtime);
}

static int run(const void *arguments, char **operands, GError **error)
{
    (void)arguments;
    if (operands[0])
        return fail_usage(error, "doctor takes no arguments");
    print_section("Runtimes", examine_all);
    print_section("\nAgents", list_agents);
    print_section("\nTo load one by hand:", show_loading_by_hand);
    return 0;
}

const Command doctor_command = {
    .name = "doctor",
    .operands = "",
    .help = "list the runtimes found and the agents' paths",
    .options = (const Option[]){{0}},
    .run = run,
};
