#include "clr/assembly_set.h"

#include "base/error.h"
#include "base/folder.h"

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

static gboolean is_named_as_assembly(const char *name)
{
    static const char *const extensions[] = {".dll", ".exe", ".wasm", ".webcil"};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(extensions); i++) {
        if (g_ascii_strcasecmp(extension, extensions[i]) == 0)
            return TRUE;
    }
    return FALSE;
}

/* A published site may have a hash between the assembly's name and the extension. */
static void note_damage(AssemblySet *set, const char *file_name, const char *message)
{
    char *stem = g_strndup(file_name, (gsize)(strrchr(file_name, '.') - file_name));
    if (g_regex_match_simple("\\.[a-z0-9]{10}$", stem, G_REGEX_RAW, 0))
        g_hash_table_insert(set->damage, g_strndup(stem, (gsize)(strrchr(stem, '.') - stem)),
                            g_strdup(message));
    g_hash_table_insert(set->damage, stem, g_strdup(message));
}

static void search_folder(AssemblySet *set, const Place *place)
{
    g_autoptr(GPtrArray) names = folder_list(place->path);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(place->path, name, NULL);
        g_autoptr(GError) cause = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (place->depth < place->deepest && *name != '.')
                add_place(set, path, place->depth + 1, place->deepest);
        } else if (is_named_as_assembly(name) && !add_file(set, path, place->depth, &cause)) {
            note_damage(set, name, cause->message);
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

static gboolean has_earlier_copy(const Candidate *candidates, guint index)
{
    for (guint i = 0; i < index; i++) {
        if (g_str_equal(assembly_identity(candidates[i].assembly)->mvid,
                        assembly_identity(candidates[index].assembly)->mvid))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *assembly_set_list(AssemblySet *set)
{
    for (Place *place; (place = g_queue_pop_head(&set->places)); free_place(place))
        search_folder(set, place);
    GPtrArray *assemblies = g_ptr_array_new();
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(set->candidates), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const GArray *candidates = g_hash_table_lookup(set->candidates, name->data);
        const Candidate *first = (const Candidate *)candidates->data;
        for (guint i = 0; i < candidates->len && first[i].depth <= first->depth; i++) {
            if (!has_earlier_copy(first, i))
                g_ptr_array_add(assemblies, first[i].assembly);
        }
    }
    return assemblies;
}
