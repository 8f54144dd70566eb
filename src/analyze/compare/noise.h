/* How far a column's amounts differ between two runs of the same work. Each view names the model
 * that fits it: one of those here, or its own. */
#pragma once

#include "analyze/compare/chance.h"
#include "model/profile.h"
#include "model/table.h"

/* The column that says how many events a row's amount comes from. */
typedef struct {
    const char *key; /* NULL, or not in the table, if that is not known */
    const char
        *less_key; /* counts the events that depend on timing, and are taken off; may be NULL */
    gboolean is_row_count; /* there is no such column, and each row of the table is one event */
} EventColumn;

typedef struct {
    Chance of_amounts; /* the caller sets `standard_errors`, since it knows the number of rows */
    EventColumn events;
    /* Where amounts are too noisy to show growth, more events can. NULL if they cannot. */
    const char *event_noun;
    Chance of_events;
    gboolean is_judged_by_events; /* the amounts alone show only the grossest growth */

    gboolean is_exact;
    gboolean is_of_times; /* by the wall clock, so one stall of the machine can be in any row */
    gboolean is_sampled;  /* so a longer run narrows the noise */
    /* The amounts are samples of where threads were. One that is given to the wrong row still
     * counts in the total, and having none does not show that nothing ran. */
    gboolean is_of_stack_samples;
    gboolean can_race; /* the amounts rest on how much work was done, which threads can change */
    gboolean events_show_renames; /* they are exact, so a renamed row is known by its count */

    double old_scale; /* the old run's amounts are multiplied by this; 0 leaves them as they are */
    gboolean is_incomparable; /* the two runs count different things */

    /* For a user who asked for more than this can show. */
    const char *obstacle; /* as "too few samples" */
    const char *advice;   /* a sentence, or NULL */
    gboolean is_crowded;  /* a quieter machine would show more */
} Noise;

static inline double noise_old_scale(const Noise *noise)
{
    return noise->old_scale > 0 ? noise->old_scale : 1;
}

/* `profiles` are indexed by RUN_OLD and RUN_NEW. */
typedef Noise NoiseModel(const Column *measure, const Profile *const profiles[2]);

/* For things that a program does, such as calls or throws: exact counts, and wall-clock times. */
NoiseModel noise_of_work;
/* For exact amounts of whatever was there when the collector ran. */
NoiseModel noise_of_moment;
NoiseModel noise_of_samples;

/* These two are what a view builds a model of its own from. */
Noise noise_of_exact_counts(const char *events_key);
Noise noise_of_wall_times(void);

/* What made a profile's samples due, as "CPU time". */
char *noise_describe_clocks(const Profile *profile);
