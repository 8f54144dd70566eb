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
    /* Mostly returns at once, as on a free semaphore. The call that blocks can be inlined in it. */
    ROLE_CHECKS_FIRST,
    ROLE_WAITS,
} Role;

/* What a stack reads or writes, where that decides whether it can block. */
typedef enum {
    TARGET_OTHER,
    TARGET_FILE,
    TARGET_INPUT,
    TARGET_LIKELY_INPUT, /* the frames that would say so were inlined */
    TARGET_OUTPUT,
} Target;

typedef struct ClrRoles ClrRoles;

ClrRoles *clr_roles_new(const Symbols *symbols);
void clr_roles_free(ClrRoles *roles);

/* By its innermost frames. Only the framework's methods are known. */
Role clr_roles_of_stack(ClrRoles *roles, const MethodId *frames, gsize depth);
Target clr_roles_target(ClrRoles *roles, const MethodId *frames, gsize depth);
/* Whether a method that waits does almost nothing else. That is true of a sleep, but not of a
 * socket's receive. */
gboolean clr_roles_only_waits(ClrRoles *roles, MethodId method);
/* Whether the call that blocks can be inlined in it even where it is precompiled. */
gboolean clr_roles_has_wait_built_in(ClrRoles *roles, MethodId method);
/* How many of the innermost frames run only to set up tracing; mostly 0. */
gsize clr_roles_count_ours(ClrRoles *roles, const MethodId *frames, gsize depth);

/* Of a call to "Namespace.Type:Method". */
Role clr_role_of_method(const char *name);
/* Of a call to a function of a native library. */
Role clr_role_of_function(const char *name);
