/* The exports that a runtime, a build or jitwick itself takes in. Each is of all of a run. */
#pragma once

#include "aot/sources.h"
#include "cli/viewer_export.h"

typedef struct {
    char **inputs;
    const char *path;
    Sources sources;
    gint64 startup_ns; /* 0 if not given */
    guint hot_calls;
    const ViewerArguments *viewer;
} Export;

gboolean convert_to_trace(const Export *export, GError **error);
gboolean convert_to_aot_profile(const Export *export, GError **error);
gboolean convert_to_aot_tokens(const Export *export, GError **error);
gboolean convert_to_methods_txt(const Export *export, GError **error);
gboolean convert_to_counts_json(const Export *export, GError **error);
gboolean convert_to_baseline_profile(const Export *export, GError **error);
