/* Finds the methods of a verbose log in assemblies. The log gives no assembly and no return type,
 * and an AOT profile needs both. */
#pragma once

#include "aot/resolution.h"
#include "aot/verbose_log.h"
#include "model/symbols.h"

/* Returns a Resolution for each method, in the log's order. `assemblies` are Assembly *. What the
 * result points to is theirs, or is kept in `symbols`. */
GArray *resolve_names(const VerboseLog *log, const GPtrArray *assemblies, Symbols *symbols);
