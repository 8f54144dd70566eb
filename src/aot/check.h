/* Finds out whether an AOT profile is still true of its program. Texts live as long as `sources`.
 */
#pragma once

#include "aot/sources.h"
#include "aot/standing.h"

/* `methods` are the profile's, as const MethodIdentity *. */
gboolean check_against_assemblies(AotCheck *check, const Sources *sources, const GPtrArray *methods,
                                  gboolean ignores_rebuilds, GError **error);
gboolean check_against_traces(AotCheck *check, const Sources *sources, const GPtrArray *methods,
                              char *const *traces, GError **error);
void check_clear(AotCheck *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AotCheck, check_clear)
