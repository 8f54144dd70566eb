/* The AOT recorder's options. docs/aot-profiles.md lists them. */
#pragma once

#include <stdbool.h>

/* Texts are NULL, and numbers -1, if they were not given. */
typedef struct {
    const char *output;
    const char *write_at;
    const char *send_to;
    const char *send_argument;
    const char *tokens_folder;
    int duration_seconds;
    int port;
    bool verbose;
} AotSettings;

/* A wrong option is reported on stderr and left out. Paths are made absolute. */
AotSettings aot_settings_parse(const char *text);
