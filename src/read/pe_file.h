/* Finds the metadata in a managed PE file, ReadyToRun ones included (ECMA-335 II.25). */
#pragma once

#include "read/span.h"

gboolean pe_file_find_metadata(Span file, Span *metadata, GError **error);
