#include "read/nettrace/modules.h"

enum {
    MODULE_IS_DYNAMIC = 0x4,
    TYPE_TOKEN_BASE = 0x02000000,
};

typedef struct {
    guint64 handle;
    char *path;
    gboolean is_dynamic;
    gboolean was_opened;
    Assembly *assembly;
} Module;

struct ClrModules {
    GHashTable *by_handle;
    /* Made on first use: a name -> TypeIdentity, or NULL if several have it. */
    GHashTable *types;
    GHashTable *owners;
};

static void free_module(void *data)
{
    Module *module = data;
    g_clear_pointer(&module->assembly, assembly_free);
    g_free(module->path);
    g_free(module);
}

ClrModules *clr_modules_new(void)
{
    ClrModules *modules = g_new0(ClrModules, 1);
    modules->by_handle = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_module, NULL);
    return modules;
}

void clr_modules_free(ClrModules *modules)
{
    g_clear_pointer(&modules->types, g_hash_table_unref);
    g_clear_pointer(&modules->owners, g_hash_table_unref);
    g_hash_table_unref(modules->by_handle);
    g_free(modules);
}

void clr_modules_learn(ClrModules *modules, ByteCursor *payload)
{
    Module module = {.handle = take_wide_le(payload, 8)};
    take_bytes(payload, 8); /* the assembly */
    module.is_dynamic = (take_le(payload, 4) & MODULE_IS_DYNAMIC) != 0;
    take_bytes(payload, 4); /* reserved */
    module.path = take_utf16_as_text(payload);
    g_hash_table_add(modules->by_handle, g_memdup2(&module, sizeof module));
}

const char *clr_modules_path(const ClrModules *modules, guint64 module)
{
    const Module *known = g_hash_table_lookup(modules->by_handle, &module);
    return known ? known->path : "";
}

static Assembly *assembly_of(Module *module)
{
    if (!module)
        return NULL;
    if (!module->was_opened && g_path_is_absolute(module->path))
        module->assembly = assembly_open(module->path, NULL);
    module->was_opened = TRUE;
    return module->assembly;
}

Assembly *clr_modules_assembly(ClrModules *modules, guint64 module, guint32 token, const char *name)
{
    Assembly *assembly = assembly_of(g_hash_table_lookup(modules->by_handle, &module));
    return assembly && g_str_equal(assembly_method_name(assembly, token), name) ? assembly : NULL;
}

const MethodIdentity *clr_modules_method(ClrModules *modules, guint64 module, guint32 token,
                                         const char *name)
{
    Assembly *assembly = clr_modules_assembly(modules, module, token, name);
    return assembly ? assembly_method(assembly, token) : NULL;
}

static const char *innermost_name(const TypeIdentity *type)
{
    const char *slash = strrchr(type->name, '/');
    return slash ? slash + 1 : type->name;
}

const TypeIdentity *clr_modules_type(ClrModules *modules, guint64 module, guint32 token,
                                     const char *name)
{
    Assembly *assembly = assembly_of(g_hash_table_lookup(modules->by_handle, &module));
    guint32 count = 0;
    const TypeIdentity *types = assembly ? assembly_types(assembly, &count) : NULL;
    guint32 index = token - TYPE_TOKEN_BASE - 1;
    return index < count && g_str_equal(innermost_name(&types[index]), name) ? &types[index] : NULL;
}

static void index_name(GHashTable *index, const char *name, const TypeIdentity *type)
{
    g_hash_table_insert(index, (char *)name,
                        g_hash_table_contains(index, name) ? NULL : (void *)type);
}

static void index_assembly(ClrModules *modules, Assembly *assembly)
{
    guint32 count;
    const TypeIdentity *types = assembly_types(assembly, &count);
    for (const TypeIdentity *type = types; type < types + count; type++) {
        /* Events give any other type with its namespace. */
        if (!*type->name_space || strchr(type->name, '/'))
            index_name(modules->types, innermost_name(type), type);
    }
    const char *name;
    const TypeIdentity *owner;
    for (FieldCursor at = {0}; assembly_next_static(assembly, &at, &name, &owner);)
        index_name(modules->owners, name, owner);
}

static void index_once(ClrModules *modules)
{
    if (modules->types)
        return;
    modules->types = g_hash_table_new(g_str_hash, g_str_equal);
    modules->owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GList) all = g_hash_table_get_keys(modules->by_handle);
    /* The core library is loaded first, so a trace that names it has missed no other assembly. */
    gboolean has_core_library = FALSE;
    for (const GList *at = all; at; at = at->next) {
        Module *module = at->data;
        if (!module->is_dynamic && !assembly_of(module))
            return;
        has_core_library |= g_str_has_suffix(module->path, "/System.Private.CoreLib.dll");
    }
    for (const GList *at = all; at && has_core_library; at = at->next) {
        if (assembly_of(at->data))
            index_assembly(modules, assembly_of(at->data));
    }
}

const TypeIdentity *clr_modules_only_type(ClrModules *modules, const char *name)
{
    index_once(modules);
    return g_hash_table_lookup(modules->types, name);
}

const TypeIdentity *clr_modules_only_owner(ClrModules *modules, const char *static_field)
{
    index_once(modules);
    return g_hash_table_lookup(modules->owners, static_field);
}
