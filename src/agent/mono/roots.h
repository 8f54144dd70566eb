/* The collector reports a root as a bare address. This finds the static field, stack or handle that
 * the address belongs to. */
#pragma once

#include "agent/core/trace/heap_writer.h"

#include <mono/metadata/profiler.h>

void roots_start(MonoProfilerHandle profiler);
/* Call it before a pause, to say whether its roots are gathered. Gathering slows the pause a
 * little. */
void roots_gather(bool wanted);
/* A pause can hold two collections, and objects move; only the roots of the last one count. */
void roots_note_end_of_collection(void);
void roots_write(HeapWriter *writer);
