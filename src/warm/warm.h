/* From a command to a folder that starts it faster: record, build, verify, measure. */
#pragma once

#include "aot/sources.h"
#include "warm/folder.h"
#include "warm/result.h"

typedef enum {
    /* The whole of the program's own assemblies, and of any whose installed image is replaced, so
     * that no other path through the program gets slower. */
    SCOPE_AUTO,
    SCOPE_USED,
    SCOPE_ALL,
} Scope;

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

/* How one runtime is warmed. Its Runtime row points to this. */
typedef struct {
    /* Adds to a result that is initialised. The profile of `sources` gets the warnings. */
    gboolean (*run)(const WarmRequest *request, const Sources *sources, WarmResult *result,
                    GError **error);
    const char *command_words; /* completes "warm needs", in the list of what it takes */
    gboolean takes_profiles;   /* and the other options that steer an AOT compiler */
    WarmKeys keys;
} WarmMethod;

/* Makes the folder private if one of the `words` that its launcher keeps could hold a secret. */
void warm_guard_options(const WarmRequest *request, WarmFolder *folder, char *const *words);
