/* The command-line options of `record` and `attach`. They fill a RecordOptions. */
#pragma once

#include "cli/command.h"
#include "record/options.h"

extern const Option record_options[], attach_options[];

void record_options_add_help(GString *help);
