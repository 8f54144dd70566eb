/* The methods that the program has used so far. Any thread may call these. */
#pragma once

#include "agent/mono/aot/settings.h"

#include <mono/metadata/class.h>

typedef struct {
    uint8_t *bytes; /* NULL if memory ran out; free() it */
    size_t size;
    char summary[256]; /* how many methods it holds, and how many it could not */
} EncodedProfile;

void collection_add(MonoMethod *method, const AotSettings *settings);
EncodedProfile collection_encode(void);
void collection_write_tokens(const char *folder);
