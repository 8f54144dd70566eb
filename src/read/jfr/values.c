#include "read/jfr/values.h"

#include "read/jfr/strings.h"

/* The JDK's structures are two deep. A damaged type could hold itself. */
enum {
    DEEPEST_STRUCTURE = 8
};

static void skip_field(ByteCursor *in, const JfrField *field, guint depth);

/* Most of a recording is the numbers of frames, whose lengths no branch could foresee. So they are
 * taken eight bytes at a time: this has the top bit of each of those that ends a number. */
static inline guint64 peek_ends(ByteCursor in, guint64 *word)
{
    *word = bytes_left(in) < sizeof *word ? G_MAXUINT64 : take_wide_le(&in, sizeof *word);
    return ~*word & G_GUINT64_CONSTANT(0x8080808080808080);
}

static inline guint64 take_number(ByteCursor *in)
{
    guint64 word;
    guint64 ends = peek_ends(*in, &word);
    if (G_UNLIKELY(!ends))
        return jfr_take_number(in);
    in->next += __builtin_ctzll(ends) / 8 + 1;
    word &= (ends ^ (ends - 1)) & G_GUINT64_CONSTANT(0x7f7f7f7f7f7f7f7f);
    /* The gaps are closed between bytes, then between pairs, then between fours. */
    word -= (word & G_GUINT64_CONSTANT(0x7f007f007f007f00)) >> 1;
    word -= ((word & G_GUINT64_CONSTANT(0x3fff00003fff0000)) >> 2) * 3;
    return (guint32)word | word >> 32 << 28;
}

static void skip_numbers(ByteCursor *in, guint64 count)
{
    ByteCursor rest = *in;
    while (count > 0 && !rest.malformed) {
        guint64 word;
        guint64 ends = count >= sizeof word ? peek_ends(rest, &word) : 0;
        if (ends) {
            rest.next += sizeof word - (guint)__builtin_clzll(ends) / 8;
            count -= (ends >> 7) * G_GUINT64_CONSTANT(0x0101010101010101) >> 56;
        } else {
            take_number(&rest);
            count--;
        }
    }
    *in = rest;
}

/* Every value takes a byte at least, so no count can keep this busy for long. */
static void skip_values(ByteCursor *in, const JfrType *type, guint64 count, guint depth)
{
    if (!bytes_require(in, count <= bytes_left(*in) && depth < DEEPEST_STRUCTURE))
        return;
    if (type->encoding == JFR_AS_FIELDS && type->has_only_numbers) {
        skip_numbers(in, count * type->field_count);
        return;
    }
    for (; count > 0 && !in->malformed; count--) {
        if (type->encoding != JFR_AS_FIELDS)
            skip_field(in, &(JfrField){.type = type, .encoding = type->encoding}, depth);
        else if (bytes_require(in, type->field_count > 0))
            for (guint i = 0; i < type->field_count && !in->malformed; i++)
                skip_field(in, &type->fields[i], depth + 1);
    }
}

static void skip_field(ByteCursor *in, const JfrField *field, guint depth)
{
    switch (field->encoding) {
    case JFR_AS_NUMBER:
        jfr_take_number(in);
        break;
    case JFR_AS_BYTE:
        take_byte(in);
        break;
    case JFR_AS_FLOAT:
        take_bytes(in, sizeof(float));
        break;
    case JFR_AS_DOUBLE:
        take_bytes(in, sizeof(double));
        break;
    case JFR_AS_STRING:
        jfr_take_string(in);
        break;
    case JFR_AS_FIELDS:
        skip_values(in, field->type, 1, depth);
        break;
    case JFR_AS_ARRAY:
        if (field->is_constant)
            skip_numbers(in, jfr_take_number(in));
        else
            skip_values(in, field->type, jfr_take_number(in), depth);
        break;
    }
}

void jfr_skip_value(ByteCursor *in, const JfrType *type)
{
    skip_values(in, type, 1, 0);
}

void jfr_take_values(ByteCursor *in, const JfrType *type, JfrValues *values)
{
    /* A copy whose address is not passed on can stay in registers. */
    ByteCursor rest = *in;
    values->type = type;
    values->bytes = rest;
    for (guint i = 0; i < type->field_count; i++) {
        const JfrField *field = &type->fields[i];
        if (field->encoding == JFR_AS_NUMBER) {
            values->cells[field->role] = take_number(&rest);
        } else if (field->encoding == JFR_AS_BYTE) {
            values->cells[field->role] = take_byte(&rest);
        } else {
            values->cells[field->role] = bytes_left(values->bytes) - bytes_left(rest);
            *in = rest;
            skip_field(in, field, 0);
            rest = *in;
        }
    }
    *in = rest;
}
