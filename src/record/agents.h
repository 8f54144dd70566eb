/* Where the agents are: beside the tool, wherever it was built, installed or moved to. */
#pragma once

#include "format/handover/variables.h"

#include <glib.h>

char *agents_folder(void);
char *agent_path(const char *file_name);
gboolean agent_exists(const char *file_name);
