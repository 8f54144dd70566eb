/* The agent for .NET. It has the runtime trace itself with EventPipe, in a session of its own, so
 * that the user's sessions and settings stay theirs.
 *
 * The runtime loads it as a notification profiler, which it does beside any other profiler, after
 * its diagnostic server is up and before managed code runs. That moment is all that the agent
 * needs. It then declines to be a profiler, so the runtime compiles and collects as it does alone.
 */
#include "agent/core/os/command_line.h"
#include "agent/coreclr/recording.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CLASS_E_CLASSNOTAVAILABLE UINT32_C(0x80040111)

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* For `dotnet nosuch.dll`, the host starts the SDK, which only says that there is no such file. */
static bool lacks_its_program(void)
{
    CommandLine command = command_line_read();
    const char *host = command.bytes;
    bool is_lacking = false;
    if (host && strlen(host) + 1 < command.size) {
        const char *program = host + strlen(host) + 1;
        is_lacking =
            (strcmp(host, "dotnet") == 0 || ends_with(host, "/dotnet")) && *program != '-' &&
            (strchr(program, '/') || ends_with(program, ".dll") || ends_with(program, ".exe")) &&
            access(program, F_OK) != 0;
    }
    free(command.bytes);
    return is_lacking;
}

__attribute__((visibility("default"))) uint32_t
DllGetClassObject(const void *class_id, const void *interface_id, void **factory);

uint32_t DllGetClassObject(const void *class_id, const void *interface_id, void **factory)
{
    (void)class_id;
    (void)interface_id;
    /* A `record` inside another lists the agent twice. */
    static atomic_flag has_been_called = ATOMIC_FLAG_INIT;
    DotnetHandover handover;
    if (!atomic_flag_test_and_set(&has_been_called) &&
        dotnet_handover_parse(getenv(DOTNET_HANDOVER_VARIABLE), &handover) && !lacks_its_program())
        recording_start(&handover);
    *factory = NULL;
    return CLASS_E_CLASSNOTAVAILABLE;
}
