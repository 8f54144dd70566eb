/* For `dotnet nosuch`, the host starts the SDK, a .NET program that only reports the mistake. */
#pragma once

#include <stdbool.h>

/* Whether this process is the SDK, given neither a program nor a command that is known to be its
 * own. That may still be a tool or a newer command, so only a failure shows that it was missing. */
bool program_may_be_missing(void);
