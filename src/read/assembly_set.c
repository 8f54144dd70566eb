#include "read/assembly_set.h"

#include "model/error.h"
#include "model/folder.h"

#include <string.h>

enum {
    DEEPEST_SUBFOLDER = 3
};

typedef struct {
    char *path;
    guint depth;   /* 1 for a folder that was given */
    guint deepest; /* that is to be searched */
} Place;

typedef struct {
    Assembly *assembly;
    guint depth; /* 0 for a file that was given */
} Candidate;

struct AssemblySet {
    /* Those not yet searched, the least deep first. A folder is opened only when it has to be. */
    GQueue places;
    GHashTable *candidates; /* a name -> GArray of Candidate, in the order of finding */
    GHashTable *damage;     /* a file's name, less its extension -> a message */
};

AssemblySet *assembly_set_new(void)
{
    AssemblySet *set = g_new0(AssemblySet, 1);
    set->candidates =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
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
    g_hash_table_unref(set->candidates);
    g_hash_table_unref(set->damage);
    g_free(set);
}

static void add_place(AssemblySet *set, const char *path, guint depth, guint deepest)
{
    g_queue_push_tail(&set->places,
                      g_memdup2(&(Place){g_strdup(path), depth, deepest}, sizeof(Place)));
}

static void clear_candidate(void *candidate)
{
    assembly_free(((Candidate *)candidate)->assembly);
}

static gboolean add_file(AssemblySet *set, const char *path, guint depth, GError **error)
{
    Candidate candidate = {assembly_open(path, error), depth};
    if (!candidate.assembly)
        return FALSE;
    const char *name = assembly_identity(candidate.assembly)->name;
    GArray *candidates = g_hash_table_lookup(set->candidates, name);
    if (!candidates) {
        g_hash_table_insert(set->candidates, (char *)name,
                            candidates = g_array_new(FALSE, FALSE, sizeof candidate));
        g_array_set_clear_func(candidates, clear_candidate);
    }
    g_array_append_val(candidates, candidate);
    return TRUE;
}

gboolean assembly_set_add(AssemblySet *set, char *const *paths, GError **error)
{
    for (; paths && *paths; paths++) {
        if (g_file_test(*paths, G_FILE_TEST_IS_DIR))
            add_place(set, *paths, 1, 1 + DEEPEST_SUBFOLDER);
        else if (!add_file(set, *paths, 0, error))
            return FALSE;
    }
    return TRUE;
}

void assembly_set_add_flat(AssemblySet *set, const char *folder)
{
    add_place(set, folder, 1, 1);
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
            if (place->depth < place->deepest && *name != '.')
                add_place(set, path, place->depth + 1, place->deepest);
        } else if (extension &&
                   (g_ascii_strcasecmp(extension, ".dll") == 0 ||
                    g_ascii_strcasecmp(extension, ".exe") == 0) &&
                   !add_file(set, path, place->depth, &cause)) {
            g_hash_table_insert(set->damage, g_strndup(name, (gsize)(extension - name)),
                                g_strdup(cause->message));
        }
    }
}

static Assembly *find(AssemblySet *set, const ImageIdentity *wanted, gboolean at_any_depth,
                      GError **error)
{
    for (;;) {
        const GArray *candidates = g_hash_table_lookup(set->candidates, wanted->name);
        const Candidate *first = candidates ? (const Candidate *)candidates->data : NULL;
        guint deepest = first && !at_any_depth ? first->depth : G_MAXUINT;
        for (guint i = 0; first && i < candidates->len && first[i].depth <= deepest; i++) {
            if (g_ascii_strcasecmp(assembly_identity(first[i].assembly)->mvid, wanted->mvid) == 0)
                return first[i].assembly;
        }
        Place *place = g_queue_peek_head(&set->places);
        if (!place || place->depth > deepest) {
            const char *damage = g_hash_table_lookup(set->damage, wanted->name);
            if (!first && damage)
                fail(error, "%s", damage);
            return first ? first->assembly : NULL;
        }
        search_folder(set, place);
        free_place(g_queue_pop_head(&set->places));
    }
}

Assembly *assembly_set_find(AssemblySet *set, const ImageIdentity *wanted, GError **error)
{
    return find(set, wanted, FALSE, error);
}

Assembly *assembly_set_find_build(AssemblySet *set, const ImageIdentity *wanted, GError **error)
{
    return find(set, wanted, TRUE, error);
}
