#include "agent/mono/startup.h"

#include "agent/core/os/command_line.h"

#include <limits.h>
#include <mono/jit/jit.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Exported by desktop builds, though in no header. */
extern int mono_use_interpreter __attribute__((weak));

static bool runs_mono_command(void)
{
    static const char *const names[] = {"mono",   "mono-sgen",   "mono-boehm", "mono32",
                                        "mono64", "mono-sgen32", "mono-sgen64"};
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0 || !strrchr(path, '/'))
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(strrchr(path, '/') + 1, names[i]) == 0)
            return true;
    }
    return false;
}

/* A response file could hold any of the others. */
static bool names_execution_mode(const char *text)
{
    static const char *const flags[] = {"--full-aot", "--hybrid-aot", "--llvmonly", "--interp",
                                        "--response="};
    for (size_t i = 0; text && i < sizeof flags / sizeof *flags; i++) {
        if (strstr(text, flags[i]))
            return true;
    }
    return false;
}

static bool is_assembly_path(const char *argument)
{
    const char *extension = strrchr(argument, '.');
    return argument[0] != '-' && extension &&
           (strcasecmp(extension, ".exe") == 0 || strcasecmp(extension, ".dll") == 0);
}

static bool command_names_execution_mode(void)
{
    CommandLine command = command_line_read();
    bool found = command.size == 0;
    /* What follows the assembly is the program's. */
    for (size_t at = 0; !found && at < command.size && !is_assembly_path(command.bytes + at);
         at += strlen(command.bytes + at) + 1)
        found = names_execution_mode(command.bytes + at);
    free(command.bytes);
    return found;
}

Startup startup_inspect(void)
{
    bool is_interpreted = &mono_use_interpreter && mono_use_interpreter;
    return (Startup){
        .is_mono_command = runs_mono_command(),
        .is_interpreted = is_interpreted,
        .has_execution_mode = is_interpreted || command_names_execution_mode() ||
                              names_execution_mode(getenv("MONO_ENV_OPTIONS")),
    };
}

void startup_avoid_precompiled_code(const Startup *startup)
{
    /* Mono aborts if the mode is set twice, and an embedder may set it at any time. Setting it also
     * turns the interpreter off. */
    if (startup->is_mono_command && !startup->has_execution_mode)
        mono_jit_set_aot_mode(MONO_AOT_MODE_NONE);
}
