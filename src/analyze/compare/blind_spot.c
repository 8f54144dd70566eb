#include "analyze/compare/blind_spot.h"

#include "base/phrase.h"

#include <math.h>

enum {
    /* Nobody would record for longer than so many times as long. */
    MOST_LENGTHENING = 128
};

static Phrase whole_percent(double percent)
{
    return phrase_count((gint64)ceil(MIN(percent, 1e15)));
}

/* More samples are as good as smaller ones. */
static double least_seen_with_more(GrowthRules rules, const Growth *growth, double times)
{
    for (int run = RUN_OLD; run <= RUN_NEW; run++)
        rules.noise.of_amounts.units[run] /= times;
    return growth_least_seen(&rules, growth);
}

static void add_what_samples_would_do(GString *text, const GrowthRules *rules, const Growth *growth)
{
    for (int times = 2; times <= MOST_LENGTHENING; times *= 2) {
        if (least_seen_with_more(*rules, growth, times) <= rules->fail_above) {
            g_string_append_printf(text, " A run %d times as long would do.", times);
            return;
        }
    }
    double at_best = least_seen_with_more(*rules, growth, MOST_LENGTHENING);
    g_string_append(text, " A longer run would narrow that");
    if (isfinite(at_best))
        g_string_append_printf(text, ", to about %s%% at best", whole_percent(at_best).text);
    g_string_append_c(text, '.');
}

static void add_growth_needed(GString *text, const GrowthRules *rules, const char *subject,
                              const Growth *growth)
{
    const Noise *noise = &rules->noise;
    double percent = growth_least_seen(rules, growth);
    if (isinf(percent))
        g_string_append_printf(text, ": the old run has next to nothing for %s", subject);
    else if (noise->is_judged_by_events)
        g_string_append_printf(text, ": %s would have to grow by %s%% from %s", subject,
                               whole_percent(percent).text,
                               phrase_counted(growth->events[RUN_OLD], noise->event_noun).text);
    else
        g_string_append_printf(text, ": %s would have to grow by %s%%", subject,
                               whole_percent(percent).text);
}

char *blind_spot_describe(const GrowthRules *rules, const char *view, const char *subject,
                          const Growth *growth)
{
    const Noise *noise = &rules->noise;
    GString *text = g_string_new(NULL);
    char asked[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_printf(text, "the %s view has %s to tell growth of %s%% from chance", view,
                    noise->obstacle, g_ascii_formatd(asked, sizeof asked, "%g", rules->fail_above));
    add_growth_needed(text, rules, subject, growth);
    g_string_append_c(text, '.');
    if ((noise->kind == NOISE_SAMPLES || noise->kind == NOISE_SAMPLED_ALLOCATIONS) &&
        !noise->is_judged_by_events)
        add_what_samples_would_do(text, rules, growth);
    if (noise->is_crowded)
        g_string_append(text, " The machine was busy, which blurs .NET's samples.");
    if (noise->advice)
        g_string_append_printf(text, " %s", noise->advice);
    return g_string_free(text, FALSE);
}

char *blind_spot_describe_race(const char *view, const char *subject, const Growth *growth)
{
    return g_strdup_printf("in the %s view, %s went from %s to %s, which races between threads can "
                           "explain. If it grows in each new recording, the growth is real.",
                           view, subject, phrase_count(growth->amounts[RUN_OLD]).text,
                           phrase_count(growth->amounts[RUN_NEW]).text);
}
