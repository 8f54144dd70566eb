#include "analyze/heap/root_paths.h"

#include "base/phrase.h"

enum {
    /* Of a longer path, this many steps are shown at each end. */
    STEPS_AT_AN_END = 8,
};

#define NOT_FOUND (OBJECT_NONE - 1)

static int rank_of(RootKind kind)
{
    return kind <= ROOT_HANDLE ? 0 : (int)kind;
}

static guint32 find(RootPaths *paths, guint32 found, guint32 object, guint32 holder, guint32 link)
{
    if (paths->holders[object] != NOT_FOUND)
        return found;
    paths->holders[object] = holder;
    paths->links[object] = link;
    paths->order[found] = object;
    return found + 1;
}

RootPaths *root_paths_new(const HeapSnapshot *snapshot)
{
    gsize count = snapshot->object_count;
    RootPaths *paths = g_new(RootPaths, 1);
    *paths = (RootPaths){.snapshot = snapshot,
                         .order = g_new(guint32, count),
                         .holders = g_new(guint32, count),
                         .links = g_new(guint32, count)};
    for (gsize object = 0; object < count; object++)
        paths->holders[object] = NOT_FOUND;
    const Root *roots = (Root *)snapshot->roots->data;
    guint32 found = 0;
    for (guint32 i = 0, visited = 0; i < snapshot->roots->len; i++) {
        found = find(paths, found, roots[i].object, OBJECT_NONE, i);
        if (i + 1 < snapshot->roots->len && rank_of(roots[i + 1].kind) == rank_of(roots[i].kind))
            continue;
        for (; visited < found; visited++) {
            guint32 holder = paths->order[visited];
            for (guint32 edge = snapshot->first_edge[holder];
                 edge < snapshot->first_edge[holder + 1]; edge++)
                found =
                    find(paths, found, snapshot->targets[edge], holder, snapshot->offsets[edge]);
        }
    }
    return paths;
}

void root_paths_free(RootPaths *paths)
{
    g_free(paths->order);
    g_free(paths->holders);
    g_free(paths->links);
    g_free(paths);
}

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

/* Spells a member as source code does: with no namespaces, and with a property in place of its
 * hidden field. `field` may be NULL. */
static char *member_name(const char *prefix, const Type *type, const char *field)
{
    g_autofree char *bare_type = replace(type->name, "(?:[\\w`]+\\.)+", "");
    g_autofree char *bare_field = replace(field ? field : "", "<(\\w+)>k__BackingField", "\\1");
    return g_strconcat(prefix, bare_type, field ? "." : "", bare_field, NULL);
}

static char *describe_root(const Root *root, const Symbols *symbols)
{
    static const char *const names[] = {
        [ROOT_THREAD_STATIC] = "thread-static field",
        [ROOT_HANDLE] = "GC handle",
        [ROOT_STACK] = "stack",
        [ROOT_FINALIZER_QUEUE] = "finalizer queue",
        [ROOT_WEAK_TABLE] = "ConditionalWeakTable",
        [ROOT_RUNTIME] = "the runtime",
        [ROOT_UNKNOWN] = "unknown root",
    };
    const Type *owner = symbols_type(symbols, root->owner);
    if (root->kind == ROOT_STATIC)
        return member_name("static ", owner, type_field_at(owner, root->offset, TRUE));
    return g_strconcat(names[root->kind], *root->thread ? " of thread " : "", root->thread, NULL);
}

/* Names the type and field that hold `object`. Returns NULL for a plain array, which the field
 * before it names well enough. */
static char *describe_link(const RootPaths *paths, guint32 object, const Symbols *symbols)
{
    const Type *holder = symbols_type(symbols, paths->snapshot->types[paths->holders[object]]);
    const char *field = type_field_at(holder, paths->links[object], FALSE);
    guint32 array = paths->holders[object];
    gboolean has_field_before =
        paths->holders[array] != OBJECT_NONE ||
        g_array_index(paths->snapshot->roots, Root, paths->links[array]).kind == ROOT_STATIC;
    return !field && holder->is_array && has_field_before ? NULL : member_name("", holder, field);
}

GStrv root_paths_describe(const RootPaths *paths, guint32 object, const Symbols *symbols)
{
    gsize length = 0;
    for (guint32 at = object; paths->holders[at] != OBJECT_NONE; at = paths->holders[at])
        length++;
    GPtrArray *steps = g_ptr_array_new();
    g_ptr_array_add(steps, NULL);
    g_ptr_array_insert(
        steps, 0, member_name("", symbols_type(symbols, paths->snapshot->types[object]), NULL));
    for (gsize step = 0; step < length; step++, object = paths->holders[object]) {
        char *text = NULL;
        if (step < STEPS_AT_AN_END || step + STEPS_AT_AN_END >= length)
            text = describe_link(paths, object, symbols);
        else if (step == STEPS_AT_AN_END)
            text = g_strdup_printf("(%s more)",
                                   phrase_count((gint64)length - 2 * STEPS_AT_AN_END).text);
        if (text)
            g_ptr_array_insert(steps, 0, text);
    }
    g_ptr_array_insert(
        steps, 0,
        describe_root(&g_array_index(paths->snapshot->roots, Root, paths->links[object]), symbols));
    return (GStrv)g_ptr_array_free(steps, FALSE);
}
