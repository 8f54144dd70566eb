#include "read/jfr/constants.h"

#include "read/jfr/strings.h"

/* A name is a symbol, whose string may be a constant in turn. */
enum {
    LONGEST_CHAIN = 4
};

enum {
    FIRST_POOL_BITS = 4
};

/* The constants of one type. Every frame and every event is looked up here, which in a GHashTable
 * took a fifth of the time. So they lie in the slots themselves, which are at most half full. */
typedef struct {
    JfrConstant *slots; /* a free one has no start */
    guint bits;
    gsize count;
} Pool;

struct JfrConstants {
    const JfrMetadata *metadata;
    Symbols *symbols;
    const char *empty_text;
    GPtrArray *records;
    Pool *pools; /* by the index of a type */
};

JfrConstants *jfr_constants_new(const JfrMetadata *metadata, Symbols *symbols)
{
    JfrConstants *constants = g_new(JfrConstants, 1);
    *constants =
        (JfrConstants){.metadata = metadata,
                       .symbols = symbols,
                       .empty_text = symbols_text(symbols, "", 0),
                       .records = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                       .pools = g_new0(Pool, metadata->type_count)};
    return constants;
}

void jfr_constants_free(JfrConstants *constants)
{
    for (guint i = 0; i < constants->metadata->type_count; i++)
        g_free(constants->pools[i].slots);
    g_free(constants->pools);
    g_ptr_array_unref(constants->records);
    g_free(constants);
}

/* The one with that key, or else the free one where it belongs. */
static inline JfrConstant *slot_for(const Pool *pool, guint64 key)
{
    gsize mask = ((gsize)1 << pool->bits) - 1;
    gsize at = (key ^ key >> 16) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> (64 - pool->bits);
    while (pool->slots[at].start && pool->slots[at].key != key)
        at = (at + 1) & mask;
    return &pool->slots[at];
}

static void grow(Pool *pool)
{
    Pool old = *pool;
    pool->bits = old.slots ? old.bits + 1 : FIRST_POOL_BITS;
    pool->slots = g_new0(JfrConstant, (gsize)1 << pool->bits);
    for (gsize i = 0; old.slots && i < (gsize)1 << old.bits; i++) {
        if (old.slots[i].start)
            *slot_for(pool, old.slots[i].key) = old.slots[i];
    }
    g_free(old.slots);
}

/* Of two with one key, the JDK's own reader takes the first. */
static void add_unless_known(Pool *pool, const JfrConstant *constant)
{
    if (2 * (pool->count + 1) > (gsize)1 << pool->bits)
        grow(pool);
    JfrConstant *slot = slot_for(pool, constant->key);
    if (!slot->start) {
        *slot = *constant;
        pool->count++;
    }
}

static void take_pool(JfrConstants *constants, ByteCursor *in)
{
    const JfrType *type = jfr_metadata_type(constants->metadata, jfr_take_number(in));
    if (!bytes_require(in, type != NULL))
        return;
    for (guint64 left = jfr_take_number(in); left > 0; left--) {
        JfrConstant constant = {.key = jfr_take_number(in)};
        constant.start = in->next;
        jfr_skip_value(in, type);
        if (!bytes_require(in, !in->malformed && in->next - constant.start <= G_MAXINT32))
            return;
        constant.size = (guint32)(in->next - constant.start);
        add_unless_known(&constants->pools[type->index], &constant);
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
    const Pool *pool = type ? &constants->pools[type->index] : NULL;
    JfrConstant *slot = pool && pool->slots ? slot_for(pool, key) : NULL;
    return slot && slot->start ? slot : NULL;
}

static ByteCursor bytes_of_constant(const JfrConstant *constant)
{
    return bytes_of(constant->start, constant->size);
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
