/* The exports that other viewers open: stacks and a timeline, of all of a run or a part. */
#pragma once

#include "cli/command.h"
#include "model/stack_set.h"

#include <stdio.h>

typedef struct {
    char *view;
    char **labels;
    gboolean by_thread;
    char **threads;
    char **processes;
    char *from;
    char *until;
    gboolean waiting;
    gboolean raw_times;
    gboolean shows_arguments;
} ViewerArguments;

#define VIEWER_FIELD(base, name) ((base) + offsetof(ViewerArguments, name))
/* clang-format off */
#define VIEWER_OPTIONS(base) \
    {"view", 0, OPTION_VALUE, VIEWER_FIELD(base, view), "VIEW", \
     "what to weigh stacks by, or all that a timeline is to show"}, \
    {"label", 0, OPTION_LIST, VIEWER_FIELD(base, labels), "KEY=VALUE", \
     "for pprof: a label for every stack, such as service=shop"}, \
    {"by-thread", 0, OPTION_FLAG, VIEWER_FIELD(base, by_thread), NULL, \
     "keep the stacks of each thread apart"}, \
    {"thread", 0, OPTION_LIST, VIEWER_FIELD(base, threads), "NAME|ID", "only this thread"}, \
    {"process", 0, OPTION_LIST, VIEWER_FIELD(base, processes), "PID", "only this process"}, \
    {"from", 0, OPTION_VALUE, VIEWER_FIELD(base, from), "TIME", \
     "only from this time after the start, such as 1.5s or 200ms"}, \
    {"until", 0, OPTION_VALUE, VIEWER_FIELD(base, until), "TIME", "only until this time"}, \
    {"waiting", 0, OPTION_FLAG, VIEWER_FIELD(base, waiting), NULL, \
     "on .NET and in a .jfr, keep the samples of threads that wait"}, \
    {"raw-times", 0, OPTION_FLAG, VIEWER_FIELD(base, raw_times), NULL, \
     "keep the profiler's cost and compiling in the times of calls"}, \
    {"show-arguments", 0, OPTION_FLAG, VIEWER_FIELD(base, shows_arguments), NULL, \
     "keep the program's arguments and property values in the output"}
/* clang-format on */

typedef void (*StacksWriter)(const StackSet *set, FILE *file);

void viewer_export_add_help(GString *help);
gboolean viewer_export_stacks(const ViewerArguments *arguments, char **inputs, const char *path,
                              StacksWriter write, gboolean repeats_names, GError **error);
gboolean viewer_export_timeline(const ViewerArguments *arguments, char **inputs, const char *path,
                                GError **error);
