#include "agent/core/options/items.h"

#include "agent/core/os/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *option_next_item(char **rest)
{
    char *item = *rest;
    char *out = item;
    char *in = item;
    for (bool quoted = false; *in && (quoted || *in != ','); in++) {
        if (*in == '"') {
            quoted = !quoted;
            continue;
        }
        in += in[0] == '\\' && in[1];
        *out++ = *in;
    }
    *rest = *in ? in + 1 : NULL;
    *out = '\0';
    return item;
}

bool option_value_fits(const char *name, const char *wanted, const char *value)
{
    if (wanted && *wanted != '[' && (!value || !*value))
        agent_say("option '%s' is left out: it needs a value, as in %s=%s", name, name, wanted);
    else if (!wanted && value)
        agent_say("option '%s' is left out: it takes no value", name);
    else
        return true;
    return false;
}

void option_say_unknown(const Spelling *spelling)
{
    agent_say("unknown option '%s' is left out; did you mean '%s'? ('help' lists them all)",
              spelling->typed, spelling->nearest);
}

bool option_read_number(const char *text, const char *unit, uint32_t least, uint32_t most,
                        uint32_t *number)
{
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (end == text || strcmp(end, unit) != 0 || errno || value < least || value > most)
        return false;
    *number = (uint32_t)value;
    return true;
}
