/* The recording of one .NET process: its session, and the heap snapshots that the clock asks for.
 */
#pragma once

#include "format/handover/dotnet.h"

/* Once. If it cannot record, it says why, and the program runs on. */
void recording_start(const DotnetHandover *handover);
