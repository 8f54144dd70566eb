#include "read/jfr/constants.h"

#include "base/dense.h"
#include "read/jfr/strings.h"

/* A name is a symbol, whose string may be a constant in turn. */
enum {
    LONGEST_CHAIN = 4
};

struct JfrConstants {
    const JfrMetadata *metadata;
    Symbols *symbols;
    const char *empty_text;
    GPtrArray *records;
    GArray *all;
    GHashTable **pools; /* by the index of a type: key -> 1 + its place in `all` */
};

JfrConstants *jfr_constants_new(const JfrMetadata *metadata, Symbols *symbols)
{
    JfrConstants *constants = g_new(JfrConstants, 1);
    *constants =
        (JfrConstants){.metadata = metadata,
                       .symbols = symbols,
                       .empty_text = symbols_text(symbols, "", 0),
                       .records = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                       .all = dense_new(JfrConstant),
                       .pools = g_new0(GHashTable *, metadata->type_count)};
    return constants;
}

void jfr_constants_free(JfrConstants *constants)
{
    for (guint i = 0; i < constants->metadata->type_count; i++)
        g_clear_pointer(&constants->pools[i], g_hash_table_unref);
    g_free(constants->pools);
    g_array_unref(constants->all);
    g_ptr_array_unref(constants->records);
    g_free(constants);
}

static void take_pool(JfrConstants *constants, ByteCursor *in)
{
    const JfrType *type = jfr_metadata_type(constants->metadata, jfr_take_number(in));
    if (!bytes_require(in, type != NULL))
        return;
    GHashTable **pool = &constants->pools[type->index];
    *pool = *pool ? *pool : g_hash_table_new(NULL, NULL);
    for (guint64 left = jfr_take_number(in); left > 0; left--) {
        void *key = GSIZE_TO_POINTER(jfr_take_number(in));
        JfrConstant constant = {.start = in->next};
        jfr_skip_value(in, type);
        constant.end = in->next;
        if (in->malformed)
            return;
        /* Of two with one key, the JDK's own reader takes the first. */
        if (!g_hash_table_contains(*pool, key)) {
            g_array_append_val(constants->all, constant);
            g_hash_table_insert(*pool, key, GUINT_TO_POINTER(constants->all->len));
        }
    }
}

gboolean jfr_constants_add(JfrConstants *constants, GBytes *record)
{
    g_ptr_array_add(constants->records, record);
    ByteCursor in = bytes_of(g_bytes_get_data(record, NULL), g_bytes_get_size(record));
    jfr_take_number(&in); /* its time */
    jfr_take_number(&in); /* duration */
    jfr_take_number(&in); /* the way to the one before */
    take_byte(&in);       /* and why it was written */
    for (guint64 left = jfr_take_number(&in); left > 0 && !in.malformed; left--)
        take_pool(constants, &in);
    return !in.malformed && bytes_left(in) == 0;
}

static JfrConstant *find(const JfrConstants *constants, const JfrType *type, guint64 key)
{
    GHashTable *pool = type ? constants->pools[type->index] : NULL;
    guint place = pool ? GPOINTER_TO_UINT(g_hash_table_lookup(pool, GSIZE_TO_POINTER(key))) : 0;
    return place ? &g_array_index(constants->all, JfrConstant, place - 1) : NULL;
}

static ByteCursor bytes_of_constant(const JfrConstant *constant)
{
    return bytes_of(constant->start, (gsize)(constant->end - constant->start));
}

JfrConstant *jfr_constant(const JfrConstants *constants, JfrKind kind, guint64 key)
{
    return find(constants, constants->metadata->by_kind[kind], key);
}

void jfr_constant_values(const JfrConstants *constants, JfrKind kind, const JfrConstant *constant,
                         JfrValues *values)
{
    ByteCursor in = bytes_of_constant(constant);
    jfr_take_values(&in, constants->metadata->by_kind[kind], values);
}

static const char *text_of_constant(const JfrConstants *constants, const JfrType *type, guint64 key,
                                    guint depth);

static const char *text_of_string(const JfrConstants *constants, ByteCursor in, guint depth)
{
    JfrString string = jfr_take_string(&in);
    if (string.form == JFR_STRING_CONSTANT)
        return text_of_constant(constants, constants->metadata->by_kind[JFR_STRING], string.key,
                                depth);
    g_autofree char *text = jfr_string_text(string);
    return symbols_text(constants->symbols, text, -1);
}

static const char *text_of_field(const JfrConstants *constants, const JfrValues *values,
                                 JfrRole role, guint depth)
{
    const JfrField *field = values->type->by_role[role];
    return field && field->is_constant
               ? text_of_constant(constants, field->type, values->cells[role], depth)
               : text_of_string(constants, jfr_field_bytes(values, role, JFR_AS_STRING), depth);
}

static const char *text_of_constant(const JfrConstants *constants, const JfrType *type, guint64 key,
                                    guint depth)
{
    JfrConstant *constant = depth < LONGEST_CHAIN ? find(constants, type, key) : NULL;
    if (!constant || constant->text)
        return constant ? constant->text : constants->empty_text;
    ByteCursor in = bytes_of_constant(constant);
    if (type->encoding == JFR_AS_STRING)
        return constant->text = text_of_string(constants, in, depth + 1);
    JfrValues values;
    jfr_take_values(&in, type, &values);
    return constant->text = text_of_field(constants, &values, JFR_NAME, depth + 1);
}

const char *jfr_text(const JfrConstants *constants, const JfrValues *values, JfrRole role)
{
    return text_of_field(constants, values, role, 0);
}
