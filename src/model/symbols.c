#include "model/symbols.h"

typedef struct {
    Method method;
    MethodId id;
} MethodEntry;

struct Symbols {
    GStringChunk *texts;
    GPtrArray *methods;
    GHashTable *method_set;
};

static guint method_hash(const void *key)
{
    const Method *method = key;
    return g_direct_hash(method->name) * 31 + g_direct_hash(method->assembly);
}

static gboolean method_equal(const void *a, const void *b)
{
    const Method *left = a;
    const Method *right = b;
    return left->name == right->name && left->assembly == right->assembly;
}

Symbols *symbols_new(void)
{
    static const char *const reserved[METHOD_FIRST_NAMED] = {
        [METHOD_NONE] = "(no method)",
        [METHOD_COMPILER] = "(compiler)",
        [METHOD_PROFILER] = "(profiler)",
        [METHOD_LOST] = "(frame entered in lost data)",
    };
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){g_string_chunk_new(1 << 16), g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new(method_hash, method_equal)};
    /* These names are not interned, so no real method is ever taken for one of them. */
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        symbols_add_method(symbols, (Method){reserved[i], "", METHOD_STUB});
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    g_hash_table_unref(symbols->method_set);
    g_ptr_array_unref(symbols->methods);
    g_string_chunk_free(symbols->texts);
    g_free(symbols);
}

const char *symbols_text(Symbols *symbols, const char *bytes, gssize length)
{
    g_autofree char *text = g_utf8_make_valid(bytes, length);
    return g_string_chunk_insert_const(symbols->texts, text);
}

MethodId symbols_add_method(Symbols *symbols, Method method)
{
    MethodEntry *entry = g_hash_table_lookup(symbols->method_set, &method);
    if (!entry) {
        entry = g_new(MethodEntry, 1);
        *entry = (MethodEntry){method, symbols->methods->len};
        g_ptr_array_add(symbols->methods, entry);
        g_hash_table_add(symbols->method_set, entry);
    }
    return entry->id;
}

const Method *symbols_method(const Symbols *symbols, MethodId id)
{
    return g_ptr_array_index(symbols->methods, id);
}

guint symbols_method_count(const Symbols *symbols)
{
    return symbols->methods->len;
}
