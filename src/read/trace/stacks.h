/* Decodes the records of a trace that end in a call stack: samples, allocations and throws. */
#pragma once

#include "read/trace/process.h"

void trace_stacks_take(TraceProcess *process, ThreadId thread, RecordTag tag, RecordCursor *fields,
                       StackDetails *details);
