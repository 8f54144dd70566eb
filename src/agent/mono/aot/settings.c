#include "agent/mono/aot/settings.h"

#include "agent/core/options/items.h"
#include "agent/core/os/message.h"
#include "format/aot/tokens.h"
#include "format/spelling.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *value; /* as in an agent's Option */
    const char *help;
    size_t field;
    int most; /* of a number; 0 for a text */
} AotOption;

#define FIELD(name) offsetof(AotSettings, name)

static const AotOption options[] = {
    {"output", "FILE", "the profile; +FILE adds the pid, |COMMAND pipes, #N is a descriptor",
     FIELD(output)},
    {"duration", "N", "write after N seconds, and stop", FIELD(duration_seconds), INT_MAX},
    {"write-at-method", "METHOD", "write when this is compiled, and stop", FIELD(write_at)},
    {"send-to-method", "METHOD", "hand the profile to this, in place of a file", FIELD(send_to)},
    {"send-to-arg", "TEXT", "that method's third argument", FIELD(send_argument)},
    {"port", "N", "serve the profile on this loopback port", FIELD(port), UINT16_MAX},
    {"tokens", "[FOLDER]", "write token files too, in ~/" AOT_TOKENS_FOLDER, FIELD(tokens_folder)},
    {"verbose", NULL, "print each method as it is recorded", FIELD(verbose)},
    {"help", NULL, "print this list"},
};

enum {
    OPTION_COUNT = sizeof options / sizeof *options
};

static void print_help(void)
{
    agent_say("options, with commas between them:");
    for (const AotOption *option = options; option < options + OPTION_COUNT; option++)
        agent_say("  %s%s%-*s %s", option->name, option->value ? "=" : " ",
                  (int)(24 - strlen(option->name)), option->value ? option->value : "",
                  option->help);
}

static void apply(AotSettings *settings, const AotOption *option, const char *value)
{
    void *field = (char *)settings + option->field;
    uint32_t number;
    if (strcmp(option->name, "help") == 0)
        print_help();
    else if (!option->value)
        *(bool *)field = true;
    else if (!option->most)
        *(const char **)field = value ? value : "";
    else if (option_read_number(value, "", 0, (uint32_t)option->most, &number))
        *(int *)field = (int)number;
    else
        agent_say("option '%s' is left out: it takes a number from 0 to %d, not '%s'", option->name,
                  option->most, value);
}

static void apply_item(AotSettings *settings, char *value)
{
    Spelling spelling = {.typed = strsep(&value, "=")};
    for (const AotOption *option = options; option < options + OPTION_COUNT; option++) {
        if (strcmp(option->name, spelling.typed) == 0) {
            if (option_value_fits(option->name, option->value, value))
                apply(settings, option, value);
            return;
        }
        spelling_consider(&spelling, option->name);
    }
    option_say_unknown(&spelling);
}

/* The program may change its directory before the profile is written. */
static const char *absolute(const char *base, const char *path, const char *suffix)
{
    char here[PATH_MAX] = ".";
    if (!base)
        base = getcwd(here, sizeof here) ? here : ".";
    char *joined;
    return asprintf(&joined, "%s%s%s%s", *path == '/' ? "" : base, *path == '/' ? "" : "/", path,
                    suffix) < 0
               ? path
               : joined;
}

AotSettings aot_settings_parse(const char *text)
{
    AotSettings settings = {.output = "output.aotprofile", .duration_seconds = -1, .port = -1};
    for (char *rest = strdup(text); rest;) {
        char *item = option_next_item(&rest);
        if (*item)
            apply_item(&settings, item);
    }
    char pid[16] = "";
    if (*settings.output == '+')
        snprintf(pid, sizeof pid, ".%d", (int)getpid());
    if (!strchr("|#", *settings.output))
        settings.output = absolute(NULL, settings.output + (*pid != '\0'), pid);
    if (settings.tokens_folder)
        settings.tokens_folder = *settings.tokens_folder
                                     ? absolute(NULL, settings.tokens_folder, "")
                                     : absolute(getenv("HOME"), AOT_TOKENS_FOLDER, "");
    if (settings.send_argument && !settings.send_to)
        agent_say("option send-to-arg has no effect without send-to-method");
    return settings;
}
