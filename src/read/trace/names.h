/* The records in a process's stream of names: what its numbers mean, and how it was recorded. */
#pragma once

#include "read/trace/process.h"

/* False if it does not know the tag. */
gboolean trace_names_learn(TraceProcess *process, guint64 tag, RecordCursor *fields);
