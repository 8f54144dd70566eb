/* Steps through the instructions of a method (ECMA-335 III), for the calls among them. */
#pragma once

#include "format/bytes.h"

#include <glib.h>

typedef struct {
    gsize size;     /* 0 at the end of the code, or if the instruction is cut short */
    guint32 callee; /* the token of what it calls; 0 if it is no call */
} Instruction;

Instruction il_instruction_at(ByteCursor code, gsize offset);
