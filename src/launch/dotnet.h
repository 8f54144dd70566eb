/* Has .NET write its own trace, with EventPipe. No agent is needed. */
#pragma once

#include "format/nettrace.h"

#include <glib.h>

typedef struct {
    const char *name;
    guint64 keywords;
    guint level;
} Provider;

typedef struct {
    Provider providers[2];
    guint provider_count;
    gboolean wants_rundown; /* the names of all methods, at the end */
} EventPipeConfig;

enum {
    /* It is taken only as needed, and a snapshot has to fit. */
    EVENTPIPE_BUFFER_MB = 1024,
};

/* Just what the events in these settings of format/nettrace.h need. */
EventPipeConfig dotnet_config(guint32 settings);
/* A session with this ends by naming every assembly and method so far. */
EventPipeConfig dotnet_names_config(void);
/* A session with this runs a collection that reports the whole heap. */
EventPipeConfig dotnet_snapshot_config(void);

/* `process` is its id, and for an extra stream a dash and a number. */
char *dotnet_spool_path(const char *folder, guint64 run, guint32 settings, const char *process);
/* Every .NET process then writes a spool by itself, whatever happens to the recorder. */
char **dotnet_add_tracing(char **environment, const char *folder, guint64 run, guint32 settings);

/* Whether it is `dotnet`, or the host that is built for an application. */
gboolean dotnet_is_launcher(const char *path);
/* The versions that this `dotnet` has, as "8.0.1, 10.0.2"; NULL if it has none. */
char *dotnet_list_runtimes(const char *path);
