#include "model/symbols.h"

/* Both a Method and a Type start with the two texts that identify it. */
typedef struct {
    union {
        struct {
            const char *name;
            const char *assembly;
        };
        Method method;
        Type type;
    };
    guint32 id;
} Entry;

typedef struct {
    GPtrArray *entries;
    GHashTable *set;
} Interned;

struct Symbols {
    GStringChunk *texts;
    Interned methods;
    Interned types;
    GPtrArray *allocations;
};

static guint entry_hash(const void *key)
{
    const Entry *entry = key;
    return g_direct_hash(entry->name) * 31 + g_direct_hash(entry->assembly);
}

static gboolean entry_equal(const void *a, const void *b)
{
    const Entry *left = a;
    const Entry *right = b;
    return left->name == right->name && left->assembly == right->assembly;
}

static Interned interned_new(GDestroyNotify free_entry)
{
    return (Interned){g_ptr_array_new_with_free_func(free_entry),
                      g_hash_table_new(entry_hash, entry_equal)};
}

static void interned_free(Interned *interned)
{
    g_hash_table_unref(interned->set);
    g_ptr_array_unref(interned->entries);
}

static guint32 intern(Interned *interned, Entry wanted)
{
    Entry *entry = g_hash_table_lookup(interned->set, &wanted);
    if (!entry) {
        wanted.id = interned->entries->len;
        entry = g_memdup2(&wanted, sizeof wanted);
        g_ptr_array_add(interned->entries, entry);
        g_hash_table_add(interned->set, entry);
    }
    return entry->id;
}

static void free_type(void *type)
{
    g_clear_pointer(&((Type *)type)->fields, g_array_unref);
    g_free(type);
}

Symbols *symbols_new(void)
{
    static const char *const reserved[METHOD_FIRST_NAMED] = {
        [METHOD_NONE] = "(the runtime)",
        [METHOD_COMPILER] = "(JIT compiler)",
        [METHOD_PROFILER] = "(profiler)",
        [METHOD_PAUSED] = "(paused)",
        [METHOD_LOST] = "(frame entered in lost data)",
        [METHOD_COLLECTOR] = "(garbage collector)",
        [METHOD_UNRESOLVED] = "(unresolved code)",
        [METHOD_CUT] = "(outer frames cut off)",
    };
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){g_string_chunk_new(1 << 16), interned_new(g_free), interned_new(free_type),
                         g_ptr_array_new_with_free_func(g_free)};
    /* These names are not interned, so nothing real is ever taken for one of them. */
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        symbols_add_method(symbols, (Method){reserved[i], "", METHOD_STUB});
    symbols_add_type(symbols, (Type){"(unknown type)", ""});
    symbols_add_type(symbols, (Type){"(dead, not yet freed)", ""});
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    interned_free(&symbols->methods);
    interned_free(&symbols->types);
    g_ptr_array_unref(symbols->allocations);
    g_string_chunk_free(symbols->texts);
    g_free(symbols);
}

const char *symbols_text(Symbols *symbols, const char *bytes, gssize length)
{
    g_autofree char *text = g_utf8_make_valid(bytes, length);
    return g_string_chunk_insert_const(symbols->texts, text);
}

void *symbols_allocate(Symbols *symbols, size_t size)
{
    void *bytes = g_malloc0(size);
    g_ptr_array_add(symbols->allocations, bytes);
    return bytes;
}

MethodId symbols_add_method(Symbols *symbols, Method method)
{
    return intern(&symbols->methods, (Entry){.method = method});
}

const Method *symbols_method(const Symbols *symbols, MethodId id)
{
    return g_ptr_array_index(symbols->methods.entries, id);
}

guint symbols_method_count(const Symbols *symbols)
{
    return symbols->methods.entries->len;
}

TypeId symbols_add_type(Symbols *symbols, Type type)
{
    return intern(&symbols->types, (Entry){.type = type});
}

const Type *symbols_type(const Symbols *symbols, TypeId id)
{
    return g_ptr_array_index(symbols->types.entries, id);
}

guint symbols_type_count(const Symbols *symbols)
{
    return symbols->types.entries->len;
}

void symbols_add_field(Symbols *symbols, TypeId id, TypeField field)
{
    Type *type = g_ptr_array_index(symbols->types.entries, id);
    if (!type->fields)
        type->fields = g_array_new(FALSE, FALSE, sizeof field);
    g_array_append_val(type->fields, field);
}

/* The latest first: another build of the assembly may have had other fields. */
const char *type_field_at(const Type *type, guint32 offset, gboolean is_static)
{
    for (guint i = type->fields ? type->fields->len : 0; i-- > 0;) {
        const TypeField *field = &g_array_index(type->fields, TypeField, i);
        guint32 past = offset - field->offset;
        if (field->is_static == is_static && offset >= field->offset &&
            (field->stride ? past % field->stride : past) == 0)
            return field->name;
    }
    return NULL;
}
