/* An AOT profile as aprofutil prints it, and as JSON. */
#pragma once

#include "format/aot/profile.h"

#include <glib.h>
#include <stdio.h>

typedef struct {
    const AotProfile *profile;
    GPtrArray *const *records; /* by AotKind: those chosen */
    gboolean shows[AOT_KIND_COUNT];
    gboolean shows_summary;
} AotListing;

void aot_listing_write_text(const AotListing *listing, FILE *file);
void aot_listing_write_json(const AotListing *listing, FILE *file);
