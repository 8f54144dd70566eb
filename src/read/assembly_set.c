#include "read/assembly_set.h"

#include "model/error.h"
#include "model/folder.h"

#include <string.h>

enum {
    DEEPEST_SUBFOLDER = 3
};

typedef struct {
    char *path;
    guint levels; /* of subfolders that are still to be searched */
} Place;

struct AssemblySet {
    /* Those not yet searched, in order. A folder is opened only when an assembly is not found. */
    GQueue places;
    GHashTable *assemblies; /* by name */
    GHashTable *damage;     /* a file's name, less its extension -> a message */
};

AssemblySet *assembly_set_new(void)
{
    AssemblySet *set = g_new0(AssemblySet, 1);
    set->assemblies =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)assembly_free);
    set->damage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return set;
}

static void free_place(void *place)
{
    g_free(((Place *)place)->path);
    g_free(place);
}

void assembly_set_free(AssemblySet *set)
{
    g_queue_clear_full(&set->places, free_place);
    g_hash_table_unref(set->assemblies);
    g_hash_table_unref(set->damage);
    g_free(set);
}

static void add_place(AssemblySet *set, const char *path, guint levels)
{
    Place place = {g_strdup(path), levels};
    g_queue_push_tail(&set->places, g_memdup2(&place, sizeof place));
}

static gboolean add_file(AssemblySet *set, const char *path, GError **error)
{
    Assembly *assembly = assembly_open(path, error);
    if (!assembly)
        return FALSE;
    const char *name = assembly_identity(assembly)->name;
    if (g_hash_table_contains(set->assemblies, name))
        assembly_free(assembly);
    else
        g_hash_table_insert(set->assemblies, (char *)name, assembly);
    return TRUE;
}

gboolean assembly_set_add(AssemblySet *set, char *const *paths, GError **error)
{
    for (; paths && *paths; paths++) {
        if (g_file_test(*paths, G_FILE_TEST_IS_DIR))
            add_place(set, *paths, DEEPEST_SUBFOLDER);
        else if (!add_file(set, *paths, error))
            return FALSE;
    }
    return TRUE;
}

void assembly_set_add_flat(AssemblySet *set, const char *folder)
{
    add_place(set, folder, 0);
}

static void search_folder(AssemblySet *set, const Place *place)
{
    g_autoptr(GPtrArray) names = folder_list(place->path);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *extension = strrchr(name, '.');
        g_autofree char *path = g_build_filename(place->path, name, NULL);
        g_autoptr(GError) cause = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (place->levels > 0 && *name != '.')
                add_place(set, path, place->levels - 1);
        } else if (extension &&
                   (g_ascii_strcasecmp(extension, ".dll") == 0 ||
                    g_ascii_strcasecmp(extension, ".exe") == 0) &&
                   !add_file(set, path, &cause)) {
            g_hash_table_insert(set->damage, g_strndup(name, (gsize)(extension - name)),
                                g_strdup(cause->message));
        }
    }
}

Assembly *assembly_set_find(AssemblySet *set, const char *name, GError **error)
{
    while (!g_hash_table_contains(set->assemblies, name) && !g_queue_is_empty(&set->places)) {
        Place *place = g_queue_pop_head(&set->places);
        search_folder(set, place);
        free_place(place);
    }
    Assembly *assembly = g_hash_table_lookup(set->assemblies, name);
    const char *damage = g_hash_table_lookup(set->damage, name);
    if (!assembly && damage)
        fail(error, "%s", damage);
    return assembly;
}
