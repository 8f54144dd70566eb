/* Puts users' text on a terminal: escaped, and wrapped or shortened to fit. */
#pragma once

#include "write/report/output.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_ALERT,
} Style;

/* The style lasts until the next; without colour, nothing is written. */
void layout_style(const Output *output, Style style);
/* Writes `text` in the rest of a line of which `used` columns are taken, shortened in the middle.
 */
void layout_fit(const Output *output, const char *text, guint used);
/* Writes `text` after `lead` as whole lines, the later ones indented as far as the first. */
void layout_paragraph(const Output *output, const char *lead, const char *text);
