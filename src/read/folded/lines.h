/* The lines of a file of folded stacks. */
#pragma once

#include "format/bytes.h"

#include <glib.h>

typedef enum {
    FOLDED_STACK,
    FOLDED_TWO_NUMBERS, /* as difffolded.pl writes */
    FOLDED_TOO_LARGE,
    FOLDED_NO_STACK,
} FoldedLineKind;

typedef struct {
    FoldedLineKind kind;
    const char *stack; /* not terminated */
    gsize length;
    double amount;
    gboolean is_unterminated;
} FoldedLine;

typedef struct {
    const char *next;
    const char *end;
    char separator;
    gsize number; /* of the latest */
} FoldedLines;

FoldedLines folded_lines_of(ByteCursor text);
/* It passes over empty lines and comments. False at the end. */
gboolean folded_lines_next(FoldedLines *lines, FoldedLine *line);
