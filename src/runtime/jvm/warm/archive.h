/* Has the JVM record a run, build an archive from that, and prove that it maps it. */
#pragma once

#include "runtime/jvm/warm/paths.h"
#include "warm/result.h"
#include "warm/runs.h"

/* The JVM's options for one kind of archive. Those that end with = are followed by a path. */
typedef struct {
    const char *name;        /* in the JSON */
    const char *description; /* in the text */
    const char *file;        /* among the images */
    const char *record[2];
    const char *build[3];
    const char *use;
    const char *insist; /* makes an archive that cannot be mapped an error */
} ArchiveRecipe;

typedef struct {
    Runner *runner;
    const JavaCommand *command;
    const JavaPaths *paths;
    /* The rest are set by java_archive_choose. */
    const ArchiveRecipe *recipe;
    gboolean knows_aot; /* the JVM does, even if this archive is not an AOT cache */
    char *path;         /* in the draft */
} JavaArchive;

/* Chooses the best kind of archive that the JVM has for this command, and warns of what that leaves
 * out. */
gboolean java_archive_choose(JavaArchive *archive, GError **error);
void java_archive_clear(JavaArchive *archive);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JavaArchive, java_archive_clear)

gboolean java_archive_record(const JavaArchive *archive, RunResult *result, GError **error);
/* Fails unless the JVM then starts with the archive mapped, and finds the program. */
gboolean java_archive_build(const JavaArchive *archive, GError **error);
/* A silent run, which logs each class that is loaded. Returns the log. */
char *java_archive_trace(const JavaArchive *archive, Variant variant, RunResult *result,
                         GError **error);
