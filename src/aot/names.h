/* The records of an AOT profile, spelled as aprofutil spells them. */
#pragma once

#include "format/aot/profile.h"

#include <glib.h>

/* The name is valid UTF-8. It is cut where its generic arguments run past 64 KiB. */
char *aot_record_name(const AotProfile *profile, const AotRecord *record);
