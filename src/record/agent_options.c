#include "record/agent_options.h"

#include <string.h>

void agent_options_add(GString *options, const char *name, const char *value)
{
    g_string_append_printf(options, "%s%s%s", options->len ? "," : "", name, value ? "=" : "");
    for (; value && *value; value++) {
        if (strchr(",\"\\", *value))
            g_string_append_c(options, '\\');
        g_string_append_c(options, *value);
    }
}
