/* Finds the token of each method, for the token files that Mono's compiler takes. */
#pragma once

#include "clr/assembly_set.h"
#include "format/aot/tokens.h"

/* `methods` are const MethodIdentity *. One that came from an AOT profile has no token, and is
 * looked up by name in `assemblies`. Returns how many of those were not found there. */
guint token_choice_add(AotTokens *tokens, const GPtrArray *methods, AssemblySet *assemblies);
