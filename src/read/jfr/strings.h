/* The five ways in which a flight recording writes a string. */
#pragma once

#include "model/symbols.h"
#include "read/jfr/numbers.h"

typedef enum {
    JFR_STRING_NULL,
    JFR_STRING_EMPTY,
    JFR_STRING_CONSTANT,
    JFR_STRING_UTF8,
    JFR_STRING_UTF16, /* each unit is a number */
    JFR_STRING_LATIN1,
} JfrStringForm;

/* Small enough to be passed in registers. */
typedef struct {
    union {
        guint64 key;         /* of a constant */
        const guint8 *start; /* of any other */
    };
    guint32 size; /* in bytes */
    JfrStringForm form;
} JfrString;

static inline JfrString jfr_take_string(ByteCursor *in)
{
    JfrStringForm form = take_byte(in);
    if (!bytes_require(in, form <= JFR_STRING_LATIN1) || form <= JFR_STRING_EMPTY)
        return (JfrString){.form = form};
    guint64 number = jfr_take_number(in);
    if (form == JFR_STRING_CONSTANT)
        return (JfrString){.key = number, .form = form};
    const guint8 *start = in->next;
    if (form == JFR_STRING_UTF16)
        jfr_skip_numbers(in, number);
    else if (take_bytes(in, number).malformed)
        return (JfrString){.form = form};
    return (JfrString){
        .start = start, .size = (guint32)MIN(in->next - start, G_MAXINT32), .form = form};
}

/* In UTF-8, unless the file has it wrong. A constant is empty here. */
char *jfr_string_text(JfrString string);
/* The same, from symbols_text. */
const char *jfr_string_intern(JfrString string, Symbols *symbols);
/* Of its bytes as they are in the file. */
guint64 jfr_string_hash(JfrString string);
