/* Whether the system's loader will put a library of ours into a program. It needs only libc, and
 * does not allocate. */
#pragma once

#include <stdbool.h>

typedef enum {
    PROGRAM_MISSING,         /* there is nothing to run */
    PROGRAM_ORDINARY,        /* or a script, or static, which passes LD_PRELOAD on in silence */
    PROGRAM_FOREIGN,         /* for another processor or word size; its loader would complain */
    PROGRAM_PRIVILEGED_JAVA, /* it gains capabilities, so its loader drops LD_PRELOAD */
} ProgramKind;

/* With `searches_path`, a name with no slash is looked for as execvp does. */
ProgramKind program_kind(const char *file, bool searches_path);
