/* The collector reports a root as an address. This knows whose each address is. */
#pragma once

#include "agent/core/trace/heap_writer.h"

#include <mono/metadata/profiler.h>

void roots_start(MonoProfilerHandle profiler);
/* Before a pause: whether to gather its roots, which slows it a little. */
void roots_gather(bool wanted);
/* A pause can hold two collections, and objects move; only the roots of the last one count. */
void roots_note_end_of_collection(void);
void roots_write(HeapWriter *writer);
