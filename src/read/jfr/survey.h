/* The first pass over a chunk. Its constants and settings may come after the events that need them,
 * so nothing can be passed on until all of it has been seen. */
#pragma once

#include "read/jfr/constants.h"

/* A thread's weighted samples of allocations. */
typedef struct {
    double sum;
    guint64 first_ticks;
} JfrWeights;

typedef struct {
    JfrConstants *constants;
    gint64 counts[JFR_KIND_COUNT];
    GPtrArray *facts;              /* copies of the events from JFR_SETTING to JFR_METHOD_TIMING */
    guint64 shortest_period_ticks; /* of the samples by CPU time; else 0 */
    GHashTable *weights;           /* a thread's key -> JfrWeights */
    GHashTable *error_classes;     /* the keys of those in JFR_ERROR */
} JfrSurvey;

JfrSurvey jfr_survey(JfrFile *file, const JfrChunk *chunk, const JfrMetadata *metadata,
                     Symbols *symbols, JfrDamage *damage);
void jfr_survey_clear(JfrSurvey *survey);
void jfr_survey_fact(const JfrSurvey *survey, guint index, JfrValues *values);

/* False if the event does not fit its type. */
static inline gboolean jfr_decode_event(ByteCursor *fields, const JfrType *type, JfrValues *values)
{
    jfr_take_values(fields, type, values);
    return !fields->malformed && bytes_left(*fields) == 0;
}
