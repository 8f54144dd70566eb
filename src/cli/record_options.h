/* The options of `record` and `attach` that say what to record, and how they reach an agent. */
#pragma once

#include "cli/command.h"
#include "format/event_set.h"
#include "launch/series.h"

typedef struct {
    char *output;
    gboolean forces;
    char **events;
    char **includes;
    char **excludes;
    gboolean keep_precompiled;
    gboolean exact_times;
    char *rate;
    gboolean wall_clock;
    gboolean exact_stacks;
    char *max_frames;
    char *snapshots;
    gboolean paused;
    gboolean quiet;
    char *duration;
    char *rotate;
    char *keep;
} RecordArguments;

extern const Option record_options[], attach_options[];

void record_options_add_help(GString *help);
const char *record_options_output(const RecordArguments *arguments);
/* `runtime` is for the message about an event that is not supported. */
gboolean record_options_events(const RecordArguments *arguments, EventSet supported,
                               const char *runtime, EventSet *events, GError **error);
/* Checks the arguments, and appends them as the options of an agent. */
gboolean record_options_for_agent(const RecordArguments *arguments, gboolean is_java,
                                  GString *agent_options, GError **error);
gboolean record_options_rotation(const RecordArguments *arguments, Rotation *rotation,
                                 GError **error);
