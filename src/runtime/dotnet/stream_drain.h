/* .NET's own kind of spool: a .nettrace stream, which is copied into the trace as it grows. */
#pragma once

#include "record/spool/kind.h"

extern const SpoolKind dotnet_stream_spools;
