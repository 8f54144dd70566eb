/* Writes the counts as the JSON of Android's simple-profile agent. */
#pragma once

#include <stdbool.h>

/* These say why they fail. */
bool json_dump_begin(const char *path);
/* A file is replaced in one step. A pipe, a terminal or a descriptor gets one more document. */
void json_dump_write(const char *path);
/* Whether a file that starts with `text` holds counts, and so may be replaced. */
bool json_dump_recognises(const char *text);
