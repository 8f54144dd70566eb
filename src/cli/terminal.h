/* What is done only on a terminal: colour, fitting the width, and a progress line. */
#pragma once

#include "read/input.h"
#include "write/report/output.h"

Output terminal_output(void);

typedef struct {
    gint64 next_us;
    gboolean is_shown;
} ProgressLine;

/* The line appears on stderr once reading has taken a moment, and goes when reading ends. */
Progress progress_line_start(ProgressLine *line);
