/* What the names on a stack of .NET say that its thread is doing. The runtime itself only says
 * whether a thread was in managed code, and several releases say "no" every time. */
#pragma once

#include "model/symbols.h"

/* In rising order of how much each says for waiting. */
typedef enum {
    ROLE_UNKNOWN,
    ROLE_WORKS,
    ROLE_CALLS_NATIVE, /* a function whose name says nothing, which is taken for work */
    ROLE_MAY_BLOCK,    /* as a write does: it is work, unless the thread stays there */
    ROLE_LOCKS,        /* a sample sends even a free lock down its slow path */
    ROLE_WAITS,
} Role;

typedef struct ClrRoles ClrRoles;

ClrRoles *clr_roles_new(const Symbols *symbols);
void clr_roles_free(ClrRoles *roles);

/* By its innermost frames. Only the framework's methods are known. */
Role clr_roles_of_stack(ClrRoles *roles, const MethodId *frames, gsize depth);
/* How many of the innermost frames run only to set up tracing; mostly 0. */
gsize clr_roles_count_ours(ClrRoles *roles, const MethodId *frames, gsize depth);

/* Of a call to "Namespace.Type:Method". */
Role clr_role_of_method(const char *name);
/* Of a call to a function of a native library. */
Role clr_role_of_function(const char *name);
