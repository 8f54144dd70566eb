/* Chooses records of an AOT profile by aprofutil's filters. */
#pragma once

#include "base/name_match.h"
#include "format/aot/profile.h"

typedef struct {
    /* By AotKind; each may be NULL. A method is judged with its type and image. */
    NameMatch *wanted[AOT_KIND_COUNT];
    NameMatch *unwanted[AOT_KIND_COUNT];
    guint skip_count;
    guint take_count; /* G_MAXUINT for all */
} AotFilter;

/* Of const AotRecord *, by AotKind. With a filter, the types and images are those of the methods.
 */
typedef struct {
    const AotProfile *profile;
    GPtrArray *records[AOT_KIND_COUNT];
} AotChoice;

AotChoice *aot_choose(const AotProfile *profile, const AotFilter *filter);
void aot_choice_free(AotChoice *choice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AotChoice, aot_choice_free)
