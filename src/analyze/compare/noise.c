#include "analyze/compare/noise.h"

#include <math.h>
#include <string.h>

/* `make bench BENCH=regressions` checks these against real runs. */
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
/* What a runtime decides by the clock: when to compile again, to collect, and to grow the heap. */
static const double tiering_variation = 1.25;
static const double collection_variation = 1.1;
static const double heap_variation = 2;

enum {
    /* EventPipe's rounds come about this much later for each thread that shares a processor. */
    DELAY_PER_RIVAL_NS = 4000000,
    /* A thread that is put aside on a busy machine waits about this long. */
    STALL_NS = 20000000,
};

static Chance chance_within(double unit, double slowdown, double unevenness)
{
    return (Chance){{unit, unit}, {slowdown, slowdown}, unevenness};
}

gboolean noise_samples_are_alike(const Profile *old, const Profile *new)
{
    unsigned clocks[] = {old->precision.sample_clocks, new->precision.sample_clocks};
    return clocks[RUN_OLD] == clocks[RUN_NEW] || !clocks[RUN_OLD] || !clocks[RUN_NEW];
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

static Noise noise_of_samples(const Profile *const profiles[2], double old_scale)
{
    Noise noise = {NOISE_SAMPLES, chance_of_samples(profiles, old_scale),
                   .obstacle = "too few samples"};
    const unsigned of_dotnet = SAMPLED_BY_EVENTPIPE | SAMPLED_BY_EVENTPIPE_WITH_WAITS;
    if (!(profiles[RUN_NEW]->precision.sample_clocks & of_dotnet))
        noise.advice = "Counts of calls are exact: `record -e counts`.";
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        noise.is_crowded |= profiles[run]->precision.sample_delay_ns > DELAY_PER_RIVAL_NS / 2.0;
    return noise;
}

static Noise noise_of_allocations(EventSet topic, const Column *measure,
                                  const Profile *const profiles[2])
{
    Chance of_bytes = CHANCE_NONE;
    for (int run = RUN_OLD; run <= RUN_NEW; run++) {
        if (topic == EVENT_ALLOC_STACKS || profiles[run]->has_sampled_types)
            of_bytes.units[run] = (double)profiles[run]->bytes_per_stack;
    }
    if (of_bytes.units[RUN_OLD] == 0 && of_bytes.units[RUN_NEW] == 0)
        return (Noise){NOISE_NONE, CHANCE_NONE, {"count"}};
    Noise noise = {NOISE_SAMPLED_ALLOCATIONS, of_bytes, .obstacle = "too few samples",
                   .advice = "On Mono and the JVM, `record --exact-stacks` takes every object."};
    /* It is bytes that are sampled, so they tell how sure a number of objects is. */
    if (g_str_equal(measure->key, "count")) {
        noise.of_amounts = chance_within(0, INFINITY, INFINITY);
        noise.events.key = "bytes";
        noise.event_noun = "byte";
        noise.of_events = of_bytes;
        noise.is_judged_by_events = TRUE;
    }
    return noise;
}

static Noise noise_of_compiles(const Column *measure, const Profile *const profiles[2])
{
    gboolean is_tiered = profiles[RUN_OLD]->precision.has_tiered_compiles ||
                         profiles[RUN_NEW]->precision.has_tiered_compiles;
    gboolean is_time = measure->type == COLUMN_TIME;
    gboolean follows_tiers =
        strstr(measure->key, "compiles") || g_str_equal(measure->key, "code_bytes");
    if (!is_time && !(is_tiered && follows_tiers))
        return (Noise){NOISE_NONE, CHANCE_NONE, {follows_tiers ? "compiles" : measure->key}};
    return (Noise){
        .kind = is_time ? NOISE_TIMED_COMPILES : NOISE_TIERED_COMPILES,
        .of_amounts = is_time ? chance_within(STALL_NS, wall_slowdown, wall_unevenness)
                              : chance_within(0, INFINITY, INFINITY),
        .events = {"compiles", "background_compiles"},
        .event_noun = "compile",
        .of_events = is_tiered ? chance_within(1, tiering_variation, INFINITY) : CHANCE_NONE,
        .is_judged_by_events = TRUE,
        .obstacle = is_tiered ? "too much variation between runs" : "too few compiles",
        .advice = is_tiered ? NULL : "`--view jit --measure compiles` is exact.",
    };
}

static Noise noise_of_collections(const Column *measure)
{
    if (measure->type != COLUMN_TIME)
        return (Noise){NOISE_HEAP_SIZE, chance_within(0, heap_variation, INFINITY),
                       .obstacle = "too much variation between runs",
                       .advice = "`record -e heap` shows what is in the heap."};
    return (Noise){
        .kind = NOISE_TIMED_PAUSES,
        /* One kind of pause is no yardstick for another: they wait for different threads. */
        .of_amounts = chance_within(STALL_NS, wall_slowdown, INFINITY),
        .events.is_row_count = TRUE,
        .event_noun = "pause",
        .of_events = chance_within(1, collection_variation, INFINITY),
        .is_judged_by_events = TRUE,
        .obstacle = "too few pauses",
        .advice = "What causes them is steadier: `record -e alloc`.",
    };
}

static Noise noise_of_timed_calls(void)
{
    return (Noise){
        .kind = NOISE_TIMED_CALLS,
        .of_amounts = chance_within(STALL_NS, wall_slowdown, wall_unevenness),
        .events.key = "calls",
        .event_noun = "call",
        .of_events = CHANCE_NONE,
        .obstacle = "too much noise in its wall-clock times",
        .advice = "Samples are steadier, and `--view calls --measure calls` is exact.",
    };
}

/* The threads view has columns of several topics. */
static EventSet topic_of_measure(EventSet topic, const char *key)
{
    if (g_str_equal(key, "samples"))
        return EVENT_SAMPLES;
    return g_str_equal(key, "compiles") || g_str_equal(key, "jit_ns") ? EVENT_JIT : topic;
}

gboolean noise_is_of_samples(EventSet topic, const char *key)
{
    return topic_of_measure(topic, key) == EVENT_SAMPLES;
}

Noise noise_of_measure(EventSet topic, const Column *measure, const Profile *const profiles[2],
                       double old_scale)
{
    topic = topic_of_measure(topic, measure->key);
    if (topic == EVENT_SAMPLES)
        return noise_of_samples(profiles, old_scale);
    if (topic == EVENT_JIT)
        return noise_of_compiles(measure, profiles);
    if (topic == EVENT_GC)
        return noise_of_collections(measure);
    if (topic == EVENT_ALLOC || topic == EVENT_ALLOC_STACKS)
        return noise_of_allocations(topic, measure, profiles);
    if (measure->type == COLUMN_TIME)
        return noise_of_timed_calls();
    if (topic & (EVENT_HEAP | EVENT_FREED))
        return (Noise){NOISE_OF_A_MOMENT, CHANCE_NONE};
    return (Noise){NOISE_NONE, CHANCE_NONE, {measure->key}};
}

gboolean noise_is_of_work(const Noise *noise, EventSet topic)
{
    if (noise->kind == NOISE_NONE)
        return (topic & (TOPIC_CALLS | EVENT_ALLOC | EVENT_ALLOC_STACKS | EVENT_EXCEPTIONS)) != 0;
    return noise->kind == NOISE_TIMED_CALLS || noise->kind == NOISE_SAMPLED_ALLOCATIONS ||
           topic == EVENT_FREED;
}

gboolean noise_is_none(const Noise *noise)
{
    return noise->kind == NOISE_NONE || noise->kind == NOISE_OF_A_MOMENT;
}

gboolean noise_is_of_times(const Noise *noise)
{
    return noise->kind == NOISE_TIMED_CALLS || noise->kind == NOISE_TIMED_COMPILES ||
           noise->kind == NOISE_TIMED_PAUSES;
}
