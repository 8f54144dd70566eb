/* The static fields that hold objects. The runtime reports only the arrays that it keeps them in.
 */
#pragma once

#include "agent/core/trace/heap_writer.h"
#include "agent/coreclr/clr.h"

/* Before a snapshot, and outside any listener: lists them. */
void statics_find(void);
/* While the world is stopped. */
void statics_write(HeapWriter *writer);
void statics_forget_module(ClrModule module);
void statics_forget(void);
