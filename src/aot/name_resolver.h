/* Finds the methods of a verbose log in assemblies. The log gives no assembly and no return type,
 * and an AOT profile needs both. */
#pragma once

#include "aot/resolution.h"
#include "aot/verbose_log.h"
#include "model/symbols.h"

/* Of Resolution, in the log's order. `assemblies` are of Assembly *; what the result points to is
 * theirs, or is kept in `symbols`. */
GArray *resolve_names(const VerboseLog *log, const GPtrArray *assemblies, Symbols *symbols);
