/* The methods of the class library, on Mono and .NET alike, that throw on behalf of their callers.
 */
#pragma once

/* How their names start; up to a NULL. */
extern const char *const clr_throw_helpers[];
