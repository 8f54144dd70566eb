/* The runtime's threads, for use during a collection, when it would not list them. */
#pragma once

#include "agent/coreclr/clr.h"

/* Before the collection. */
void live_threads_list(void);
/* Those of the list that have not ended since. One that is ending waits. */
void live_threads_visit(void (*visit)(ClrThread thread));
void live_threads_note_end(ClrThread thread);
void live_threads_forget(void);
