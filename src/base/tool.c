#include "base/tool.h"

gboolean tool_call(ToolCall call, ToolResult *result, GError **error)
{
    *result = (ToolResult){0};
    return g_spawn_sync(call.folder, call.command, call.environment, G_SPAWN_SEARCH_PATH,
                        call.prepare, call.prepare_data, &result->output, &result->errors,
                        &result->wait_status, error);
}

gboolean tool_check(const ToolResult *result, GError **error)
{
    return g_spawn_check_wait_status(result->wait_status, error);
}

void tool_result_clear(ToolResult *result)
{
    g_clear_pointer(&result->output, g_free);
    g_clear_pointer(&result->errors, g_free);
}
