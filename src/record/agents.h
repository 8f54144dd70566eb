/* Where the agents are: beside the tool, wherever it was built, installed or moved to. */
#pragma once

#include "format/handover/variables.h"

#include <glib.h>

#define MONO_AGENT "libmono-profiler-jitwick.so"
#define MONO_AGENT_OLD_NAME "libmono-profiler-logging.so"
#define AOT_RECORDER "libmono-profiler-jitwick-aot.so"
#define AOT_RECORDER_STOCK_NAME "libmono-profiler-aot.so"
#define WARM_LOADER "libmono-profiler-jitwick_warm.so"

char *agents_folder(void);
char *agent_path(const char *file_name);
gboolean agent_exists(const char *file_name);
