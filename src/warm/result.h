/* What `jitwick warm` made, and what it measured. */
#pragma once

#include <glib.h>

/* Why a method is still compiled at run time. */
typedef enum {
    JITTED_NEVER,
    JITTED_WRAPPER,
    JITTED_DYNAMIC,
    JITTED_OVER_ARRAY,
    JITTED_NO_HOLDER,
    JITTED_NO_IMAGE,
    JITTED_NOT_PROFILED,
    JITTED_REFUSED,
    JITTED_WOULD_DIFFER,
    JITTED_LOADS_ASSEMBLY,
    JITTED_IMAGE_UNUSED,
    JITTED_REASON_COUNT,
} JitReason;

typedef struct {
    const char *name;
    JitReason reason;
    gint64 jit_ns;
} JittedMethod;

typedef struct {
    const char *name;
    const char *path;
    char *failure; /* why it has no image that loads; else NULL */
    gboolean is_whole;
    guint methods;
    guint instances;
    gint64 bytes;
    /* Under the code of the profile's methods: as they lie, and as Mono would lay them out. */
    guint pages;
    guint unordered_pages;
} ImageResult;

typedef enum {
    ARCHIVE_NONE, /* on Mono */
    ARCHIVE_CLASS_DATA,
    ARCHIVE_AOT_CACHE,
} ArchiveKind;

#define CLASS_SOURCE_JDK "jdk"
#define CLASS_SOURCE_DYNAMIC "dynamic"

typedef struct {
    char *name; /* one of the two above, or a location as the JVM gives it */
    gint64 classes;
} ClassSource;

typedef struct {
    gint64 median_ns;
    gint64 least_ns;
    gint64 most_ns;
    gint64 methods_jitted;
    gint64 jit_ns;
    gint64 bytes; /* of the images that it loads; on the JVM, of our archive */
    gint64 classes_archived;
    gint64 classes_not_archived;
} StartFigures;

typedef struct {
    const char *folder;
    GArray *images; /* ImageResult; NULL on the JVM */
    guint runs;     /* of each kind; 0 if nothing was measured */
    StartFigures before;
    StartFigures after;
    GArray *jitted; /* JittedMethod, costliest first; NULL unless Mono was measured */
    ArchiveKind archive;
    const char *archive_file; /* among the images */
    GArray *not_archived;     /* ClassSource, largest first; NULL unless a JVM was measured */
} WarmResult;

#define WARM_IMAGES "images"
#define WARM_LAUNCHER "run"
#define WARM_JITTED_LIST "still-jitted.txt"
