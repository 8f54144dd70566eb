/* Writes the objects of .NET's heap, at the end of a blocking collection of all of it. */
#pragma once

#include "agent/core/trace/heap_writer.h"
#include "agent/coreclr/clr.h"

void walk_write_object(HeapWriter *writer, ClrObject object);
/* Steps from object to object through each range of the heap. False if the runtime gives no ranges.
 */
bool walk_write_all(HeapWriter *writer);
