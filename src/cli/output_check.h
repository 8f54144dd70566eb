/* What `-o` may replace: nothing, an empty file, or a file of the kind that is being written. */
#pragma once

#include "cli/command.h"

typedef enum {
    FILE_TRACE,
    FILE_PAGE,
    FILE_PPROF,
    FILE_SPEEDSCOPE,
    FILE_FOLDED,
    FILE_CHROME,
    FILE_COUNTS_JSON,
    FILE_BASELINE_PROFILE,
    FILE_METHODS_TXT,
    FILE_AOT_PROFILE,
    FILE_TOKEN_FOLDER,
} FileKind;

/* clang-format off */
#define FORCE_OPTION(offset) \
    {"force", 0, OPTION_FLAG, offset, NULL, "let -o replace a file of another kind"}
/* clang-format on */

/* `inputs` may be NULL. Not even `forces` lets one of them be replaced by a file of another kind.
 */
gboolean output_check(const char *path, FileKind kind, gboolean forces, char **inputs,
                      GError **error);
