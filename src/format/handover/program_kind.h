/* Whether the system's loader will put a library of ours into a program. It needs only libc, and
 * does not allocate. */
#pragma once

#include <stdbool.h>

typedef enum {
    PROGRAM_MISSING,  /* there is nothing to run */
    PROGRAM_ORDINARY, /* or a script, or static, which passes LD_PRELOAD on in silence */
    PROGRAM_FOREIGN,  /* for another processor or word size; its loader would complain */
    /* For the rest, the loader drops LD_PRELOAD and LD_LIBRARY_PATH from the environment. */
    PROGRAM_SET_USER,  /* by its set-user-ID bit, it runs as another user than the real one */
    PROGRAM_SET_GROUP, /* likewise for the group */
    PROGRAM_MIXED_IDS, /* it inherits effective ids that are not the real ones */
    PROGRAM_CAPABLE,   /* it gains capabilities from its file */
    PROGRAM_CAPABLE_JAVA,
} ProgramKind;

/* With `searches_path`, a name with no slash is looked for as execvp does. */
ProgramKind program_kind(const char *file, bool searches_path);
