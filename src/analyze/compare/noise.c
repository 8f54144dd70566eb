#include "analyze/compare/noise.h"

#include <math.h>

/* `make bench BENCH=regressions` checks these constants against real runs. */

/* Shared caches and a changing frequency stretch even CPU time, and some code more than other. */
static const double cpu_slowdown = 1.5;
static const double cpu_unevenness = 1.15;
/* The wall clock also runs while a thread waits for a processor. */
static const double wall_slowdown = 20;
static const double wall_unevenness = 2;
/* Rivals for a processor come and go, but most of their effect is on all rows alike. */
static const double crowded_unevenness_power = 0.25;
/* Which method a compiler inlines into which depends on timing, and samples follow. */
static const double sample_drift = 0.01;
static const double most_sample_drift = 0.1;

enum {
    /* EventPipe's rounds come about this much later for each thread that shares a processor. */
    DELAY_PER_RIVAL_NS = 4000000,
    /* A thread that is put aside on a busy machine waits about this long. */
    STALL_NS = 20000000,
};

Noise noise_of_exact_counts(const char *events_key)
{
    return (Noise){.of_amounts = CHANCE_NONE, .events.key = events_key, .is_exact = TRUE};
}

Noise noise_of_wall_times(void)
{
    return (Noise){
        .of_amounts = chance_within(STALL_NS, wall_slowdown, wall_unevenness),
        .is_of_times = TRUE,
        .obstacle = "too much noise in its wall-clock times",
    };
}

Noise noise_of_work(const Column *measure, const Profile *const profiles[2])
{
    (void)profiles;
    Noise noise =
        measure->type == COLUMN_TIME ? noise_of_wall_times() : noise_of_exact_counts(measure->key);
    noise.can_race = TRUE;
    return noise;
}

Noise noise_of_moment(const Column *measure, const Profile *const profiles[2])
{
    (void)measure;
    (void)profiles;
    return noise_of_exact_counts(NULL);
}

char *noise_describe_clocks(const Profile *profile)
{
    static const struct {
        SampleClock clock;
        const char *name;
    } names[] = {
        {SAMPLED_BY_CPU_TIME, "CPU time"},
        {SAMPLED_BY_WALL_CLOCK, "the wall clock"},
        {SAMPLED_BY_PROCESS_CPU_TIME, "the whole process's CPU time"},
        {SAMPLED_BY_EVENTPIPE, "EventPipe's clock"},
        {SAMPLED_BY_EVENTPIPE_WITH_WAITS, "EventPipe's clock with waiting threads"},
        {SAMPLED_BY_JFR, "JFR's clock"},
        {SAMPLED_BY_JFR_IN_NATIVE_CODE, "JFR's clock for native methods"},
        {SAMPLED_BY_ANOTHER_EVENT, "an event other than time"},
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (profile->precision.sample_clocks & names[i].clock)
            g_string_append_printf(text, "%s%s", text->len ? " and " : "", names[i].name);
    }
    return g_string_free(text, FALSE);
}

static double share_of_samples_taken(const Precision *precision)
{
    double taken = (double)precision->samples_taken;
    return taken > 0 ? taken / (taken + (double)precision->samples_lost) : 1;
}

static Chance chance_of_samples(const Profile *const profiles[2], double old_scale)
{
    Chance chance = {.units = {old_scale, 1}, .unevenness = cpu_unevenness, .drift = sample_drift};
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        const Precision *precision = &profiles[run]->precision;
        double crowding = 1 + precision->sample_delay_ns / DELAY_PER_RIVAL_NS;
        double fewer_lost =
            share_of_samples_taken(precision) / share_of_samples_taken(&profiles[!run]->precision);
        double slowdown = cpu_slowdown * crowding * MAX(fewer_lost, 1);
        double unevenness = cpu_unevenness * pow(crowding, crowded_unevenness_power);
        if (precision->sample_clocks & SAMPLED_BY_WALL_CLOCK) {
            slowdown = wall_slowdown;
            unevenness = wall_unevenness;
        }
        chance.units[run] *= MAX(profiles[run]->heaviest_sample, 1);
        /* One stall gives a run of samples the same stack, so they are not independent. */
        if ((precision->sample_clocks & SAMPLED_BY_WALL_CLOCK) || precision->sample_delay_ns > 0)
            chance.units[run] =
                MAX(chance.units[run], STALL_NS / 1e9 * profiles[RUN_NEW]->reported_rate);
        chance.slowdowns[run] = MIN(slowdown, wall_slowdown);
        chance.unevenness = MAX(chance.unevenness, unevenness);
        /* Threads queue up behind one that was put aside, in whichever method it was. */
        chance.drift = MAX(chance.drift, MIN(sample_drift * crowding, most_sample_drift));
    }
    return chance;
}

Noise noise_of_samples(const Column *measure, const Profile *const profiles[2])
{
    (void)measure;
    const Profile *old = profiles[RUN_OLD];
    const Profile *new = profiles[RUN_NEW];
    unsigned old_clocks = old->precision.sample_clocks;
    unsigned new_clocks = new->precision.sample_clocks;
    double old_scale = old->reported_rate && new->reported_rate
                           ? (double)new->reported_rate / old->reported_rate
                           : 1;
    Noise noise = {
        .of_amounts = chance_of_samples(profiles, old_scale),
        .is_sampled = TRUE,
        .is_of_stack_samples = TRUE,
        .old_scale = old_scale,
        .is_incomparable = old_clocks && new_clocks && old_clocks != new_clocks,
        .obstacle = "too few samples",
    };
    if (!(new_clocks & (SAMPLED_BY_EVENTPIPE | SAMPLED_BY_EVENTPIPE_WITH_WAITS)))
        noise.advice = "Counts of calls are exact: `record -e counts`.";
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        noise.is_crowded |= profiles[run]->precision.sample_delay_ns > DELAY_PER_RIVAL_NS / 2.0;
    return noise;
}
