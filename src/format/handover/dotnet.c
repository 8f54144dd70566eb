#include "format/handover/dotnet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool dotnet_handover_parse(const char *text, DotnetHandover *handover)
{
    uint64_t numbers[3];
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        char *end = NULL;
        numbers[i] = text ? strtoull(text, &end, 16) : 0;
        if (!end || *end != ',')
            return false;
        text = end + 1;
    }
    *handover = (DotnetHandover){numbers[0], (uint32_t)numbers[1], numbers[2] != 0, text};
    return true;
}

bool dotnet_attachment_parse(const char *data, size_t size, DotnetAttachment *attachment)
{
    if (size <= sizeof attachment->key || data[size - 1] != '\0')
        return false;
    memcpy(&attachment->key, data, sizeof attachment->key);
    attachment->handover = data + sizeof attachment->key;
    attachment->options = attachment->handover + strlen(attachment->handover) + 1;
    return attachment->options < data + size;
}

const char *dotnet_setting(char *const *environment, const char *name)
{
    static const char *const prefixes[] = {"DOTNET_", "COMPlus_"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        char start[64];
        size_t length = (size_t)snprintf(start, sizeof start, "%s%s=", prefixes[i], name);
        for (char *const *entry = environment; entry && *entry; entry++) {
            if (strncmp(*entry, start, length) == 0 && (*entry)[length])
                return *entry + length;
        }
    }
    return NULL;
}

bool dotnet_setting_is(char *const *environment, const char *name, bool is_on)
{
    const char *value = dotnet_setting(environment, name);
    char *end = NULL;
    return value && (strtoul(value, &end, 16) != 0) == is_on && end != value;
}

bool dotnet_has_server(char *const *environment)
{
    return !dotnet_setting_is(environment, "EnableDiagnostics", false) &&
           !dotnet_setting_is(environment, "EnableDiagnostics_IPC", false);
}
