#include "agent/coreclr/missing_program.h"

#include "agent/core/os/command_line.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool is_command(const char *word)
{
    static const char *const commands[] = {
        "add",       "build",     "build-server", "clean",    "complete", "completions",
        "dev-certs", "dnx",       "exec",         "format",   "fsi",      "help",
        "list",      "msbuild",   "new",          "nuget",    "pack",     "package",
        "project",   "publish",   "reference",    "remove",   "restore",  "run",
        "run-api",   "sdk",       "sln",          "solution", "store",    "test",
        "tool",      "user-jwts", "user-secrets", "vstest",   "watch",    "workload",
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(word, commands[i]) == 0)
            return true;
    }
    return false;
}

/* The name counts too: App beside App.dll is an executable, which the host does not run. */
static bool is_program(const char *word)
{
    return (ends_with(word, ".dll") || ends_with(word, ".exe") || ends_with(word, ".cs")) &&
           access(word, F_OK) == 0;
}

bool program_may_be_missing(void)
{
    CommandLine command = command_line_read();
    const char *host = command.bytes;
    bool may_be_missing = false;
    if (host && strlen(host) + 1 < command.size) {
        const char *word = host + strlen(host) + 1;
        may_be_missing = (strcmp(host, "dotnet") == 0 || ends_with(host, "/dotnet")) &&
                         *word != '-' && !is_command(word) && !is_program(word);
    }
    free(command.bytes);
    return may_be_missing;
}
