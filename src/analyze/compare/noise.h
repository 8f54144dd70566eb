/* Which kind of noise each measure has, and how much of it two recordings have. */
#pragma once

#include "analyze/compare/chance.h"
#include "model/profile.h"
#include "model/table.h"

typedef enum {
    NOISE_NONE,
    NOISE_OF_A_MOMENT, /* exact, but of whatever was there when the collector ran */
    NOISE_SAMPLES,
    NOISE_SAMPLED_ALLOCATIONS,
    NOISE_TIMED_CALLS,
    NOISE_TIMED_COMPILES,
    NOISE_TIMED_PAUSES,
    NOISE_TIERED_COMPILES,
    NOISE_HEAP_SIZE,
} NoiseKind;

/* The column that says how many events a row's amount comes from. */
typedef struct {
    const char *key;       /* NULL, or not in the table, if that is not known */
    const char *less_key;  /* so many of them depend on timing, and do not count; may be NULL */
    gboolean is_row_count; /* in place of a column: each row of the table is one event */
} EventColumn;

typedef struct {
    NoiseKind kind;
    Chance of_amounts;
    EventColumn events;
    /* Where amounts are too noisy to show growth, more events can. NULL if they cannot. */
    const char *event_noun;
    Chance of_events;
    gboolean is_judged_by_events; /* in practice: the amounts alone show only the grossest growth */
    /* For a user who asked for more than this can show. */
    const char *obstacle; /* as "too few samples" */
    const char *advice;   /* a sentence, or NULL */
    gboolean is_crowded;  /* a quieter machine would show more */
} Noise;

/* The old run's samples have been multiplied by `old_scale`. `standard_errors` is left to the
 * caller, who knows the number of rows. */
Noise noise_of_measure(EventSet topic, const Column *measure, const Profile *const profiles[2],
                       double old_scale);
gboolean noise_is_of_samples(EventSet topic, const char *key);
/* Whether the measure rests on numbers of calls, allocations or throws, which threads can change.
 */
gboolean noise_is_of_work(const Noise *noise, EventSet topic);
gboolean noise_is_none(const Noise *noise);
gboolean noise_is_of_times(const Noise *noise);

/* Samples by different clocks count different things. */
gboolean noise_samples_are_alike(const Profile *old, const Profile *new);
/* As "CPU time". */
char *noise_describe_clocks(const Profile *profile);
