#include "read/jfr/constants.h"

#include "read/jfr/strings.h"

/* A name is a symbol, whose string may be a constant in turn. */
enum {
    LONGEST_CHAIN = 4
};

enum {
    FIRST_POOL_CAPACITY = 16
};

/* The constants of one type, in the order of the file. Most types are never looked into, so the
 * index is made when one is, and then at its full size. A GHashTable took a fifth of the time. */
typedef struct {
    JfrConstant *all;
    guint32 count;
    guint32 capacity;
    guint32 *slots; /* 1 + a place in `all`, or 0; at most half are in use */
    guint bits;
} Pool;

struct JfrConstants {
    const JfrMetadata *metadata;
    Symbols *symbols;
    GPtrArray *records;
    Pool *pools; /* by the index of a type */
};

JfrConstants *jfr_constants_new(const JfrMetadata *metadata, Symbols *symbols)
{
    JfrConstants *constants = g_new(JfrConstants, 1);
    *constants =
        (JfrConstants){.metadata = metadata,
                       .symbols = symbols,
                       .records = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                       .pools = g_new0(Pool, metadata->type_count)};
    return constants;
}

void jfr_constants_free(JfrConstants *constants)
{
    for (guint i = 0; i < constants->metadata->type_count; i++) {
        g_free(constants->pools[i].all);
        g_free(constants->pools[i].slots);
    }
    g_free(constants->pools);
    g_ptr_array_unref(constants->records);
    g_free(constants);
}

/* The one with that key, or else the free one where it belongs. */
static inline guint32 *slot_for(const Pool *pool, guint64 key)
{
    gsize mask = ((gsize)1 << pool->bits) - 1;
    gsize at = (key ^ key >> 16) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> (64 - pool->bits);
    while (pool->slots[at] && pool->all[pool->slots[at] - 1].key != key)
        at = (at + 1) & mask;
    return &pool->slots[at];
}

G_GNUC_NO_INLINE static void make_index(Pool *pool)
{
    pool->bits = g_bit_storage(pool->count) + 1;
    pool->slots = g_new0(guint32, (gsize)1 << pool->bits);
    /* Of two with one key, the JDK's own reader takes the first. */
    for (guint32 i = pool->count; i > 0; i--)
        *slot_for(pool, pool->all[i - 1].key) = i;
}

static JfrConstant *append(Pool *pool)
{
    if (pool->count == pool->capacity) {
        pool->capacity = MAX(2 * pool->capacity, FIRST_POOL_CAPACITY);
        pool->all = g_renew(JfrConstant, pool->all, pool->capacity);
    }
    return &pool->all[pool->count++];
}

static void take_pool(JfrConstants *constants, ByteCursor *in)
{
    const JfrType *type = jfr_metadata_type(constants->metadata, jfr_take_number(in));
    if (!bytes_require(in, type != NULL))
        return;
    Pool *pool = &constants->pools[type->index];
    g_clear_pointer(&pool->slots, g_free);
    for (guint64 left = jfr_take_number(in); left > 0; left--) {
        guint64 key = jfr_take_varied_number(in);
        const guint8 *start = in->next;
        jfr_skip_value(in, type);
        if (!bytes_require(in, !in->malformed && in->next - start <= G_MAXINT32 &&
                                   pool->count < G_MAXINT32))
            return;
        JfrConstant *constant = append(pool);
        *constant = (JfrConstant){.key = key, .start = start, .size = (guint32)(in->next - start)};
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

static inline JfrConstant *find(const JfrConstants *constants, const JfrType *type, guint64 key)
{
    if (!type)
        return NULL;
    Pool *pool = &constants->pools[type->index];
    if (G_UNLIKELY(!pool->slots))
        make_index(pool);
    guint32 place = *slot_for(pool, key);
    return place ? &pool->all[place - 1] : NULL;
}

static ByteCursor bytes_of_constant(const JfrConstant *constant)
{
    return bytes_of(constant->start, constant->size);
}

JfrConstant *jfr_constant(const JfrConstants *constants, JfrKind kind, guint64 key)
{
    return find(constants, constants->metadata->by_kind[kind], key);
}

JfrConstant *jfr_constants_of(const JfrConstants *constants, JfrKind kind, gsize *count)
{
    const JfrType *type = constants->metadata->by_kind[kind];
    *count = type ? constants->pools[type->index].count : 0;
    return type ? constants->pools[type->index].all : NULL;
}

void jfr_constant_values(const JfrConstants *constants, JfrKind kind, const JfrConstant *constant,
                         JfrValues *values)
{
    jfr_peek_values(constant->start, constant->size, constants->metadata->by_kind[kind], values);
}

static JfrString name_of(const JfrConstants *constants, const JfrType *type,
                         const JfrConstant *constant, guint depth);

static JfrString name_with_key(const JfrConstants *constants, const JfrType *type, guint64 key,
                               guint depth)
{
    const JfrConstant *constant = depth < LONGEST_CHAIN ? find(constants, type, key) : NULL;
    return constant ? name_of(constants, type, constant, depth + 1) : (JfrString){0};
}

static inline JfrString string_at(const JfrConstants *constants, ByteCursor in, guint depth)
{
    JfrString string = jfr_take_string(&in);
    return string.form == JFR_STRING_CONSTANT
               ? name_with_key(constants, constants->metadata->by_kind[JFR_STRING], string.key,
                               depth)
               : string;
}

static inline JfrString string_of_field(const JfrConstants *constants, const JfrValues *values,
                                        JfrRole role, guint depth)
{
    const JfrField *field = values->type->by_role[role];
    return field && field->is_constant
               ? name_with_key(constants, field->type, values->cells[role], depth)
               : string_at(constants, jfr_field_bytes(values, role, JFR_AS_STRING), depth);
}

static JfrString name_of(const JfrConstants *constants, const JfrType *type,
                         const JfrConstant *constant, guint depth)
{
    if (type->encoding == JFR_AS_STRING)
        return string_at(constants, bytes_of_constant(constant), depth);
    JfrValues values;
    jfr_peek_values(constant->start, constant->size, type, &values);
    return string_of_field(constants, &values, JFR_NAME, depth);
}

static inline JfrConstant *constant_in(const JfrConstants *constants, const JfrValues *values,
                                       JfrRole role)
{
    const JfrField *field = values->type->by_role[role];
    return field && field->is_constant ? find(constants, field->type, values->cells[role]) : NULL;
}

const char *jfr_text(const JfrConstants *constants, const JfrValues *values, JfrRole role)
{
    JfrConstant *constant = constant_in(constants, values, role);
    if (constant && constant->text)
        return constant->text;
    const char *text =
        jfr_string_intern(string_of_field(constants, values, role, 0), constants->symbols);
    if (constant)
        constant->text = text;
    return text;
}

guint64 jfr_text_hash(const JfrConstants *constants, const JfrValues *values, JfrRole role)
{
    JfrConstant *constant = constant_in(constants, values, role);
    if (!constant)
        return jfr_string_hash(string_of_field(constants, values, role, 0));
    if (!constant->hash)
        constant->hash =
            jfr_string_hash(name_of(constants, values->type->by_role[role]->type, constant, 1));
    return constant->hash;
}
