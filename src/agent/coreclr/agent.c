/* The agent for .NET. It has the runtime trace itself with EventPipe, in a session of its own, so
 * that the user's sessions and settings stay theirs.
 *
 * The runtime loads it as a notification profiler, which it does beside any other profiler, after
 * its diagnostic server is up and before managed code runs. That moment is all that the agent
 * needs. It then declines to be a profiler, so the runtime compiles and collects as it does alone.
 */
#include "agent/coreclr/recording.h"

#include <stdatomic.h>
#include <stdlib.h>

#define CLASS_E_CLASSNOTAVAILABLE UINT32_C(0x80040111)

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
        dotnet_handover_parse(getenv(DOTNET_HANDOVER_VARIABLE), &handover))
        recording_start(&handover);
    *factory = NULL;
    return CLASS_E_CLASSNOTAVAILABLE;
}
