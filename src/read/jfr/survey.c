#include "read/jfr/survey.h"

typedef struct {
    const JfrType *type;
    gsize size;
    guint8 bytes[];
} Fact;

static void keep_fact(JfrSurvey *survey, const JfrValues *values)
{
    gsize size = bytes_left(values->bytes);
    Fact *fact = g_malloc(sizeof *fact + size);
    *fact = (Fact){values->type, size};
    put_bytes(fact->bytes, values->bytes.next, size);
    g_ptr_array_add(survey->facts, fact);
}

void jfr_survey_fact(const JfrSurvey *survey, guint index, JfrValues *values)
{
    const Fact *fact = survey->facts->pdata[index];
    jfr_peek_values(fact->bytes, fact->size, fact->type, values);
}

static void add_weight(JfrSurvey *survey, const JfrValues *sample)
{
    void *thread = GSIZE_TO_POINTER(jfr_number(sample, JFR_ITS_THREAD));
    JfrWeights *weights = g_hash_table_lookup(survey->weights, thread);
    if (!weights) {
        weights = g_memdup2(&(JfrWeights){.first_ticks = G_MAXUINT64}, sizeof *weights);
        g_hash_table_insert(survey->weights, thread, weights);
    }
    weights->sum += (double)jfr_number(sample, JFR_AMOUNT);
    weights->first_ticks = MIN(weights->first_ticks, jfr_number(sample, JFR_TIME));
}

static void note_period(JfrSurvey *survey, guint64 ticks)
{
    if (ticks && (!survey->shortest_period_ticks || ticks < survey->shortest_period_ticks))
        survey->shortest_period_ticks = ticks;
}

static gboolean is_fact(JfrKind kind)
{
    return kind >= JFR_SETTING && kind <= JFR_METHOD_TIMING;
}

/* False if it is damaged. */
static gboolean survey_event(JfrSurvey *survey, JfrFile *file, const JfrRecord *record,
                             const JfrType *type)
{
    JfrKind kind = type->kind;
    survey->counts[kind]++;
    if (!is_fact(kind) && kind != JFR_ALLOCATION_SAMPLE && kind != JFR_CPU_TIME_SAMPLE &&
        kind != JFR_ERROR)
        return TRUE;
    ByteCursor fields = jfr_record_fields(file, record);
    JfrValues values;
    /* The second pass reports those that it decodes itself. */
    if (!jfr_decode_event(&fields, type, &values))
        return !is_fact(kind);
    if (kind == JFR_ALLOCATION_SAMPLE)
        add_weight(survey, &values);
    else if (kind == JFR_CPU_TIME_SAMPLE)
        note_period(survey, jfr_number(&values, JFR_DURATION));
    else if (kind == JFR_ERROR)
        g_hash_table_add(survey->error_classes,
                         GSIZE_TO_POINTER(jfr_number(&values, JFR_ITS_CLASS)));
    else
        keep_fact(survey, &values);
    return TRUE;
}

JfrSurvey jfr_survey(JfrFile *file, const JfrChunk *chunk, const JfrMetadata *metadata,
                     Symbols *symbols, JfrDamage *damage)
{
    JfrSurvey survey = {.constants = jfr_constants_new(metadata, symbols),
                        .facts = g_ptr_array_new_with_free_func(g_free),
                        .weights = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        .error_classes = g_hash_table_new(NULL, NULL)};
    JfrWalk walk = jfr_walk_start(file, chunk, damage);
    for (JfrRecord record; jfr_walk_next(&walk, &record);) {
        gboolean is_sound = TRUE;
        if (record.type == JFR_CONSTANTS_RECORD) {
            is_sound = jfr_constants_add(survey.constants, jfr_record_copy(file, &record));
        } else if (record.type != JFR_METADATA_RECORD) {
            const JfrType *type = jfr_metadata_type(metadata, record.type);
            is_sound = type && survey_event(&survey, file, &record, type);
        }
        if (!is_sound)
            jfr_damage_add(damage, record.start, record.end);
    }
    return survey;
}

void jfr_survey_clear(JfrSurvey *survey)
{
    jfr_constants_free(survey->constants);
    g_ptr_array_unref(survey->facts);
    g_hash_table_unref(survey->weights);
    g_hash_table_unref(survey->error_classes);
}
