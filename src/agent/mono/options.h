/* What Mono's agent can record, and the options that only it has. */
#pragma once

#include "agent/core/options/options.h"

AgentOptions options_parse_for_mono(const char *text, const char *default_output);
