/* What lies on a Java program's class path and module path. */
#pragma once

#include "runtime/jvm/warm/command.h"

typedef struct {
    GString *files;        /* that an archive depends on, as shell words; a wildcard stays one */
    char *directory;       /* the first that classes may come from; or NULL */
    char *archivable_path; /* the class path up to its first directory; NULL if it has none */
    char *half_read_jar;   /* the first whose manifest is too long to follow; or NULL */
} JavaPaths;

void java_paths_survey(JavaPaths *paths, const JavaCommand *command);
void java_paths_clear(JavaPaths *paths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JavaPaths, java_paths_clear)
