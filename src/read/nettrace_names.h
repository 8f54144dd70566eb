/* The methods and types of one .NET process. Precompiled code is named only when a stream ends, so
 * all names are learned in a first walk, and asked for in a second. */
#pragma once

#include "read/nettrace_events.h"

typedef struct ClrNames ClrNames;

typedef struct {
    guint64 handle; /* the runtime's, for the method */
    MethodId method;
    guint32 size;
    gboolean is_jitted;
    CompileTier tier;
} ClrCode;

ClrNames *clr_names_new(Symbols *symbols);
void clr_names_free(ClrNames *names);

/* Ignores events that name nothing. Returns 1 for a compile that looks like a recompile, -1 for any
 * other, and else 0. */
int clr_names_learn(ClrNames *names, ClrEvent *event);
/* Of a method's load or unload in the second walk, which tells whose an address is at the time. */
ClrCode clr_names_follow(ClrNames *names, ClrEvent *event);
/* Sets its frames, unless they are up to date. */
void clr_names_resolve(ClrNames *names, ClrStack *stack);
/* METHOD_UNRESOLVED if there was none. */
MethodId clr_names_method(ClrNames *names, guint64 handle);
TypeId clr_names_type(ClrNames *names, guint64 handle);
/* `handle` is 0 if the event has none. */
TypeId clr_names_type_named(ClrNames *names, guint64 handle, Span utf16);
/* The class that has this static field, or one called ? if that cannot be told. */
TypeId clr_names_owner(ClrNames *names, const char *field);
/* Whether any type was given out that may be nested in one that is not known. */
gboolean clr_names_lack_outer_types(const ClrNames *names);
