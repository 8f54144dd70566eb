/* The records of an AOT profile, spelled as aprofutil spells them. */
#pragma once

#include "format/aot/profile.h"

#include <glib.h>

/* Valid UTF-8. One whose generic arguments run past 64 KiB is cut there. */
char *aot_record_name(const AotProfile *profile, const AotRecord *record);
