#include "record/agents.h"

char *agents_folder(void)
{
    g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = g_path_get_dirname(tool ? tool : ".");
    g_autofree char *folder = g_build_filename(bin, "..", "lib", "jitwick", NULL);
    return g_canonicalize_filename(folder, NULL);
}

char *agent_path(const char *file_name)
{
    g_autofree char *folder = agents_folder();
    return g_build_filename(folder, file_name, NULL);
}

gboolean agent_exists(const char *file_name)
{
    g_autofree char *path = agent_path(file_name);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}
