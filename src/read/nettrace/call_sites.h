/* What the code at an address calls. A native function has no frame on a stack of .NET, nor has a
 * wait that was inlined, so this is read from the method's assembly, if it is still there. */
#pragma once

#include "read/nettrace/names.h"
#include "read/nettrace/roles.h"

typedef struct {
    Role role;
    /* The trace did not say where in its method the address is, so all of the method was read. */
    gboolean is_rough;
} CallSite;

typedef struct ClrCallSites ClrCallSites;

ClrCallSites *clr_call_sites_new(ClrNames *names);
void clr_call_sites_free(ClrCallSites *sites);
/* Ignores events that map no code. All are learned before anything is asked. */
void clr_call_sites_learn(ClrCallSites *sites, const ClrEvent *event);
CallSite clr_call_sites_at(ClrCallSites *sites, guint64 return_address);
