/* Between the records of an AOT profile and methods' identities. */
#pragma once

#include "format/aot/profile.h"
#include "model/symbols.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AotProfile, aot_profile_clear)

/* Adds the profile's methods to `methods`, of const MethodIdentity *. They have no tokens, and live
 * as long as `symbols`. */
void aot_identities_from_profile(const AotProfile *profile, Symbols *symbols, GPtrArray *methods);
/* Returns a phrase about the methods that the format cannot hold. It starts with "; ", or is empty.
 */
char *aot_identities_to_profile(const GPtrArray *methods, AotProfile *profile);
