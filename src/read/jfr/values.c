#include "read/jfr/values.h"

#include "read/jfr/numbers.h"
#include "read/jfr/strings.h"

/* The JDK's structures are two deep. A damaged type could hold itself. */
enum {
    DEEPEST_STRUCTURE = 8
};

static void skip_field(ByteCursor *in, const JfrField *field, guint depth);

/* Every value takes a byte at least, so no count can keep this busy for long. */
static void skip_values(ByteCursor *in, const JfrType *type, guint64 count, guint depth)
{
    if (!bytes_require(in, count <= bytes_left(*in) && depth < DEEPEST_STRUCTURE))
        return;
    if (type->encoding == JFR_AS_FIELDS && type->has_only_numbers) {
        jfr_skip_numbers(in, count * type->field_count);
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
            jfr_skip_numbers(in, jfr_take_number(in));
        else
            skip_values(in, field->type, jfr_take_number(in), depth);
        break;
    }
}

void jfr_skip_value(ByteCursor *in, const JfrType *type)
{
    skip_values(in, type, 1, 0);
}

static inline void take_fields(ByteCursor *in, const JfrType *type, JfrValues *values,
                               gboolean needs_end)
{
    /* A copy whose address is not passed on can stay in registers. */
    ByteCursor rest = *in;
    values->type = type;
    values->bytes = rest;
    for (guint i = 0; i < type->field_count; i++) {
        const JfrField *field = &type->fields[i];
        if (field->encoding == JFR_AS_NUMBER) {
            values->cells[field->role] = jfr_take_varied_number(&rest);
        } else if (field->encoding == JFR_AS_BYTE) {
            values->cells[field->role] = take_byte(&rest);
        } else {
            values->cells[field->role] = bytes_left(values->bytes) - bytes_left(rest);
            if (!needs_end && i + 1 == type->field_count)
                return;
            *in = rest;
            skip_field(in, field, 0);
            rest = *in;
        }
    }
    *in = rest;
}

void jfr_take_values(ByteCursor *in, const JfrType *type, JfrValues *values)
{
    take_fields(in, type, values, TRUE);
}

void jfr_take_column(ByteCursor *in, const JfrType *type, JfrRole role, guint64 *numbers,
                     gsize count)
{
    if (type->has_only_numbers && type->by_role[role] == type->fields) {
        jfr_take_first_numbers(in, type->field_count, numbers, count);
        return;
    }
    JfrValues values = {0};
    for (gsize i = 0; i < count; i++) {
        jfr_take_values(in, type, &values);
        numbers[i] = jfr_number(&values, role);
    }
}

void jfr_peek_values(const guint8 *start, gsize size, const JfrType *type, JfrValues *values)
{
    ByteCursor in = bytes_of(start, size);
    take_fields(&in, type, values, FALSE);
}
