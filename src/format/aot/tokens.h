/* Token files: for each image, the metadata tokens of its methods in order of compilation. */
#pragma once

#include "format/identity.h"

#define AOT_TOKENS_FOLDER ".mono/aot-profile-data" /* in the home folder */
#define AOT_TOKENS_VERSION "#VER:1"

/* All zero is empty. */
typedef struct {
    struct ImageTokens *images;
    bool is_out_of_memory;
} AotTokens;

/* Leaves out a method that has no token, and one that is there already. */
void aot_tokens_add(AotTokens *tokens, const MethodIdentity *method);
/* Writes FOLDER/NAME-GUID-N for each image, with the first N that is free, and calls `announce`
 * with each path. A file gets its name only once it is whole. It makes the folder if need be.
 * False, with errno set, on a failure. */
bool aot_tokens_write(const AotTokens *tokens, const char *folder,
                      void (*announce)(const char *path));
void aot_tokens_clear(AotTokens *tokens);
