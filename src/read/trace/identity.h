/* Reads the full identities of a process's methods, for the few consumers that need them. */
#pragma once

#include "format/identity.h"
#include "model/symbols.h"

typedef struct TraceIdentities TraceIdentities;

/* The identities live as long as `symbols`. */
TraceIdentities *trace_identities_new(Symbols *symbols);
void trace_identities_free(TraceIdentities *identities);
/* Takes any record of the process's names. */
void trace_identities_learn(TraceIdentities *identities, guint64 tag, RecordCursor fields);
/* NULL if it is unknown. */
const MethodIdentity *trace_identities_method(const TraceIdentities *identities, guint64 number);
