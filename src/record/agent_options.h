/* Builds the option string that an agent parses. */
#pragma once

#include <glib.h>

/* `value` may be NULL, and may hold any character. */
void agent_options_add(GString *options, const char *name, const char *value);
