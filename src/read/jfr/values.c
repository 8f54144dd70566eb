#include "read/jfr/values.h"

#include "read/jfr/strings.h"

/* The JDK's structures are two deep. A damaged type could hold itself. */
enum {
    DEEPEST_STRUCTURE = 8
};

static void skip_field(ByteCursor *in, const JfrField *field, guint depth);

static void skip_numbers(ByteCursor *in, guint64 count)
{
    ByteCursor rest = *in;
    for (; count > 0 && !rest.malformed; count--)
        jfr_take_number(&rest);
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
            skip_field(in, &(JfrField){.encoding = type->encoding}, depth);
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
            values->cells[field->role] = jfr_take_number(&rest);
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
