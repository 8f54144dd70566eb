/* The table of exports. */
#pragma once

#include "export/export.h"

/* In the order in which help lists them, up to a NULL. */
extern const ExportFormat *const export_formats[];

/* NULL, with a usage error that lists the formats, if there is none of that name. */
const ExportFormat *export_format_choose(const char *typed, GError **error);
