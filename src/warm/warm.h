/* From a command to a folder that starts it faster: record, build, verify, measure. */
#pragma once

#include "warm/folder.h"
#include "warm/plan.h"
#include "warm/sources.h"

typedef struct {
    const char *folder;
    gboolean forces;
    char **command;
    char **profiles; /* NULL to record the command */
    char **assemblies;
    gint64 duration_ns;
    Scope scope;
    gboolean orders;
    guint jobs;
    guint runs;                            /* of each kind; 0 for none */
    gboolean (*ask)(const char *question); /* if not NULL, those runs need a yes */
    void (*tell)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} WarmRequest;

/* Whether the command starts with java or another of a JDK's launchers. */
gboolean warm_is_for_java(char **command);
/* Makes the folder private if one of the `words` that its launcher keeps could hold a secret. */
void warm_guard_options(const WarmRequest *request, WarmFolder *folder, char *const *words);
/* `sources` gets the warnings, and owns the texts of the result. */
gboolean warm_mono(const WarmRequest *request, const Sources *sources, WarmResult *result,
                   GError **error);
gboolean warm_java(const WarmRequest *request, const Sources *sources, WarmResult *result,
                   GError **error);
void warm_result_clear(WarmResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WarmResult, warm_result_clear)
