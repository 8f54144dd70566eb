/* The five ways in which a flight recording writes a string. */
#pragma once

#include "read/jfr/chunk.h"

typedef enum {
    JFR_STRING_NULL,
    JFR_STRING_EMPTY,
    JFR_STRING_CONSTANT,
    JFR_STRING_UTF8,
    JFR_STRING_UTF16, /* each unit is a number */
    JFR_STRING_LATIN1,
} JfrStringForm;

typedef struct {
    JfrStringForm form;
    guint64 key;      /* of a constant */
    ByteCursor bytes; /* of any other */
} JfrString;

JfrString jfr_take_string(ByteCursor *in);
/* In UTF-8, unless the file has it wrong. A constant is empty here. */
char *jfr_string_text(JfrString string);
