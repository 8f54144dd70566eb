/* The container of an assembly: a managed PE file, ReadyToRun ones included (ECMA-335 II.25), or
 * Webcil, which is one with lighter headers. */
#pragma once

#include "base/span.h"

typedef struct {
    Span bytes;    /* that the sections' offsets count from */
    Span sections; /* from the first one's virtual size, after which both kinds are alike */
    guint section_size;
    Span metadata;
} PeFile;

gboolean pe_file_open(PeFile *file, Span bytes, GError **error);
/* From a relative virtual address to the end of the file; empty if it is in no section. */
Span pe_file_from(const PeFile *file, guint32 address);
