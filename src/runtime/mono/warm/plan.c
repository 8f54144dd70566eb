#include "runtime/mono/warm/plan.h"

#include "clr/assembly_match.h"
#include "clr/mono_spelling.h"

#include <stdlib.h>
#include <string.h>

struct Plan {
    const Program *program;
    AssemblySet *assemblies;
    Scope scope;
    gboolean is_exact;
    GPtrArray *images;
    GHashTable *images_by_name;
    gboolean is_closed;
};

typedef struct {
    JitReason obstacle;
    PlannedImage *image;
    char *key;
    const MethodIdentity *for_compiler; /* NULL if it compiles the method unasked */
    gboolean is_instance;
    gboolean spans;
} Placement;

char *block_key_of_row(guint32 row)
{
    return g_strdup_printf("#%u", row);
}

/* The compiler's symbols keep a name's letters and digits, and little else. */
char *block_key_of_instance(const char *name, gsize length)
{
    GString *key = g_string_new(NULL);
    for (gsize i = 0; i < length; i++) {
        if (g_ascii_isalnum(name[i]))
            g_string_append_c(key, name[i]);
    }
    return g_string_free(key, FALSE);
}

static GHashTable *new_key_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void free_image(void *data)
{
    PlannedImage *image = data;
    aot_profile_clear(&image->profile);
    g_free(image->result.failure);
    g_hash_table_unref(image->ranks);
    g_hash_table_unref(image->spanning);
    g_hash_table_unref(image->compiled);
    g_ptr_array_unref(image->needed);
    g_free(image);
}

Plan *plan_new(const Program *program, AssemblySet *assemblies, Scope scope, gboolean is_exact)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){
        .program = program,
        .assemblies = assemblies,
        .scope = scope,
        .is_exact = is_exact,
        .images = g_ptr_array_new_with_free_func(free_image),
        .images_by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return plan;
}

void plan_free(Plan *plan)
{
    g_hash_table_unref(plan->images_by_name);
    g_ptr_array_unref(plan->images);
    g_free(plan);
}

GPtrArray *plan_images(const Plan *plan)
{
    return plan->images;
}

static PlannedImage *new_image(const Plan *plan, Assembly *assembly)
{
    const ImageIdentity *identity = assembly_identity(assembly);
    g_autofree char *framework = g_strconcat(plan->program->framework, "/", NULL);
    g_autofree char *path = realpath(identity->path, NULL);
    gboolean is_framework = path && g_str_has_prefix(path, framework) &&
                            !g_str_equal(identity->path, plan->program->assembly);
    gboolean is_whole =
        plan->scope != SCOPE_AUTO
            ? plan->scope == SCOPE_ALL
            : !is_framework || program_installed_image_size(plan->program, path) > 0;
    PlannedImage *image = g_new(PlannedImage, 1);
    *image = (PlannedImage){
        .assembly = assembly,
        .is_framework = is_framework,
        .profile = {0},
        .ranks = new_key_table(),
        .spanning = new_key_table(),
        .compiled = new_key_table(),
        .needed = g_ptr_array_new_with_free_func(g_free),
        .result = {identity->name, identity->path, .is_whole = is_whole},
    };
    return image;
}

static PlannedImage *image_of(Plan *plan, const ImageIdentity *identity)
{
    PlannedImage *image = g_hash_table_lookup(plan->images_by_name, identity->name);
    Assembly *assembly =
        image || plan->is_closed ? NULL : assembly_set_find(plan->assemblies, identity, NULL);
    if (assembly) {
        image = new_image(plan, assembly);
        g_ptr_array_add(plan->images, image);
        g_hash_table_insert(plan->images_by_name, (char *)image->result.name, image);
    }
    /* Mono knows an image by its assembly's name, so a second assembly of that name can have none.
     */
    gboolean is_namesake = image && (plan->is_exact || plan->is_closed) &&
                           !g_str_equal(assembly_identity(image->assembly)->mvid, identity->mvid);
    return is_namesake ? NULL : image;
}

static gboolean is_corlib(const Plan *plan, const PlannedImage *image)
{
    return g_str_equal(image->result.path, plan->program->corlib);
}

/* Mono shares one body between all instances whose arguments are references. */
static gboolean has_value_type(Plan *plan, const GenericArguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const TypeIdentity *type = arguments->types[i];
        if (!type || type->shape == TYPE_POINTER)
            return TRUE;
        PlannedImage *image =
            type->shape == TYPE_NAMED && type->image ? image_of(plan, type->image) : NULL;
        if (image && assembly_has_value_type(image->assembly, type))
            return TRUE;
    }
    return FALSE;
}

/* Gathers the images of the arguments' assemblies. Returns false if one of them has none. */
static gboolean gather_images(Plan *plan, const GenericArguments *arguments, GPtrArray *images,
                              GHashTable *seen)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const TypeIdentity *type = arguments->types[i];
        if (!g_hash_table_add(seen, (void *)type))
            continue;
        PlannedImage *image = image_of(plan, type->image);
        if (!image || !gather_images(plan, &type->arguments, images, seen))
            return FALSE;
        if (!g_ptr_array_find(images, image, NULL))
            g_ptr_array_add(images, image);
    }
    return TRUE;
}

static gboolean are_local(const GenericArguments *arguments, const PlannedImage *image)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (!type_is_primitive(arguments->types[i]) &&
            !g_str_equal(arguments->types[i]->image->name, image->result.name))
            return FALSE;
    }
    return arguments->count > 0;
}

static gboolean lie_together(const PlannedImage *a, const PlannedImage *b)
{
    g_autofree char *left = g_path_get_dirname(a->result.path);
    g_autofree char *right = g_path_get_dirname(b->result.path);
    return g_str_equal(left, right);
}

/* Mono loads every assembly that an image names along with it, and drops the image if it cannot.
 * Returns how many of `needed` would be new to `holder`, or G_MAXUINT if one could not be loaded.
 */
static guint new_dependencies(const Plan *plan, const PlannedImage *holder, const GPtrArray *needed)
{
    guint count = 0;
    for (guint i = 0; i < needed->len; i++) {
        const PlannedImage *other = needed->pdata[i];
        if (other == holder || is_corlib(plan, other) ||
            assembly_references(holder->assembly, other->result.name))
            continue;
        if (is_corlib(plan, holder) || !(other->is_framework || lie_together(holder, other)))
            return G_MAXUINT;
        count++;
    }
    return count;
}

/* The compiler takes an instance only for an image that one of its arguments is from, or for that
 * of its definition if the arguments are primitive or from there too. */
static Placement place_instance(Plan *plan, const MethodIdentity *method, PlannedImage *home)
{
    AotVerdict verdict = aot_judge_method(method);
    if (verdict != AOT_HELD)
        return (Placement){verdict == AOT_GENERATED ? JITTED_DYNAMIC : JITTED_OVER_ARRAY};
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!gather_images(plan, &method->type->arguments, needed, seen) ||
        !gather_images(plan, &method->arguments, needed, seen))
        return (Placement){JITTED_NO_IMAGE};
    guint candidates = needed->len;
    if (!g_ptr_array_find(needed, home, NULL)) {
        g_ptr_array_add(needed, home);
        candidates +=
            are_local(&method->type->arguments, home) || are_local(&method->arguments, home);
    }
    Placement best = {JITTED_NO_HOLDER};
    for (guint i = 0, fewest = G_MAXUINT; i < candidates; i++) {
        guint count = new_dependencies(plan, needed->pdata[i], needed);
        if (count < fewest) {
            fewest = count;
            best = (Placement){
                .obstacle = JITTED_NEVER,
                .image = needed->pdata[i],
                .key = NULL,
                .for_compiler = method,
                .is_instance = TRUE,
                .spans = needed->len > 1,
            };
        }
    }
    g_autofree char *name = mono_spell_method(method);
    best.key = best.image ? block_key_of_instance(name, strlen(name)) : NULL;
    return best;
}

static Placement place(Plan *plan, const MethodIdentity *method)
{
    const ImageIdentity *identity = method->type ? method->type->image : NULL;
    if (method->origin == METHOD_STUB || method->origin == METHOD_NATIVE)
        return (Placement){JITTED_WRAPPER};
    if (method->origin == METHOD_DYNAMIC || !identity || !*identity->mvid)
        return (Placement){JITTED_DYNAMIC};
    PlannedImage *home = image_of(plan, identity);
    if (!home)
        return (Placement){JITTED_NO_IMAGE};
    guint32 token =
        method->token && g_str_equal(identity->mvid, assembly_identity(home->assembly)->mvid)
            ? method->token
            : assembly_find_method(home->assembly, method);
    const MethodIdentity *definition = assembly_method(home->assembly, token);
    if (!definition)
        return (Placement){JITTED_NOT_PROFILED};
    if (has_value_type(plan, &method->type->arguments) || has_value_type(plan, &method->arguments))
        return place_instance(plan, method, home);
    gboolean is_shared = method->type->arguments.count || method->arguments.count;
    return (Placement){
        .obstacle = JITTED_NEVER,
        .image = home,
        .key = block_key_of_row(token - METHOD_TOKEN_BASE),
        .for_compiler = is_shared || home->result.is_whole ? NULL : definition,
    };
}

JitReason plan_add(Plan *plan, const MethodIdentity *method)
{
    Placement placement = place(plan, method);
    g_autofree char *key = placement.key;
    PlannedImage *image = placement.image;
    if (!image)
        return placement.obstacle;
    if (placement.for_compiler)
        aot_profile_add_method(&image->profile, placement.for_compiler);
    if (placement.spans)
        g_hash_table_add(image->spanning, g_strdup(key));
    if (!g_hash_table_contains(image->ranks, key))
        g_hash_table_insert(image->ranks, g_strdup(key),
                            GUINT_TO_POINTER(g_hash_table_size(image->ranks) + 1));
    return JITTED_NEVER;
}

JitReason plan_explain(Plan *plan, const MethodIdentity *method)
{
    plan->is_closed = TRUE;
    Placement placement = place(plan, method);
    g_autofree char *key = placement.key;
    const PlannedImage *image = placement.image;
    if (!image)
        return placement.obstacle;
    if (image->result.failure || image_of(plan, method->type->image)->result.failure)
        return JITTED_NO_IMAGE;
    if (g_hash_table_contains(image->compiled, key))
        return (JitReason)GPOINTER_TO_UINT(g_hash_table_lookup(image->compiled, key));
    return g_hash_table_contains(image->ranks, key) ||
                   (image->result.is_whole && !placement.is_instance)
               ? JITTED_REFUSED
               : JITTED_NOT_PROFILED;
}
