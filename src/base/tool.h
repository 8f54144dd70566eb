/* Runs another program to its end, and keeps what it prints. It is for helpers such as a compiler
 * or `java -version`. The user's own program is run by record/child.h. */
#pragma once

#include <glib.h>

typedef struct {
    char **command;               /* its first word is looked for on the PATH */
    char **environment;           /* NULL for ours */
    const char *folder;           /* NULL for our working folder */
    GSpawnChildSetupFunc prepare; /* runs in the child, before the program; may be NULL */
    void *prepare_data;
} ToolCall;

typedef struct {
    char *output;
    char *errors;
    int wait_status;
} ToolResult;

/* Fails only if it could not be started. Its stdin is empty. */
gboolean tool_call(ToolCall call, ToolResult *result, GError **error);
/* Fails unless it exited with 0. */
gboolean tool_check(const ToolResult *result, GError **error);
void tool_result_clear(ToolResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ToolResult, tool_result_clear)
