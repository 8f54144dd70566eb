/* The rules by which diff tells a regression from chance, on made-up runs. */
#include "analyze/compare/run_comparison.h"
#include "analyze/compare/verdict.h"
#include "scenario.h"

#include <math.h>

enum {
    MS = 1000000
};

static Scenario *run_new(const char *view, EventSet events)
{
    Query query = query_for(view);
    query.keeps_empty_views = TRUE;
    Scenario *run = scenario_new(query);
    run->profile->events = events;
    profile_add_thread(run->profile, profile_add_process(run->profile));
    return run;
}

static MethodId method_named(Scenario *run, const char *name)
{
    Symbols *symbols = run->profile->symbols;
    return symbols_add_method(symbols, (Method){symbols_text(symbols, name, -1), ""});
}

static MethodId method_numbered(Scenario *run, int number)
{
    g_autofree char *name = g_strdup_printf("m%d", number);
    return method_named(run, name);
}

static void feed(Scenario *run, Batch batch)
{
    batch.count = 1;
    sink_send(reporter_sink(run->reporter), batch);
}

static void add_samples(Scenario *run, MethodId method, double count)
{
    feed(run, (Batch){BATCH_SAMPLE, .stack = &(StackEvent){&method, 1, .count = count}});
}

/* `counts` is of the methods m0, m1 and so on, with spaces between. */
static Scenario *sampled_by(SampleClock clock, const char *counts)
{
    Scenario *run = run_new("samples", EVENT_SAMPLES);
    run->profile->sample_rate = clock == SAMPLED_BY_EVENTPIPE ? 50 : 250;
    run->profile->precision.sample_clocks = clock;
    g_auto(GStrv) words = g_strsplit(counts, " ", -1);
    for (int i = 0; words[i]; i++)
        add_samples(run, method_numbered(run, i), g_ascii_strtod(words[i], NULL));
    return run;
}

static Scenario *sampled(const char *counts)
{
    return sampled_by(SAMPLED_BY_CPU_TIME, counts);
}

static RunTables tables_of(Scenario *run)
{
    scenario_table(run);
    return (RunTables){"run", run->profile, run->report->tables};
}

typedef struct {
    Verdict verdict;
    char reason[400];
} Outcome;

/* Frees the runs. */
static Outcome judge_by(const char *measure, double fail_above, Scenario *old, Scenario *new)
{
    g_autoptr(Profile) remarks = profile_new();
    ComparisonRules rules = {measure, fail_above, .ignore_below = -1};
    GPtrArray *comparisons = compare_runs(tables_of(old), tables_of(new), &rules, remarks, NULL);
    assert_non_null(comparisons);
    Table *checks = verdict_checks(comparisons);
    Outcome outcome = {verdict_of_runs(comparisons, TRUE)};
    g_strlcpy(outcome.reason, table_row(checks, 0)[table_find_column(checks, "reason")].text,
              sizeof outcome.reason);
    table_free(checks);
    g_ptr_array_unref(comparisons);
    scenario_free(old);
    scenario_free(new);
    return outcome;
}

static Outcome judge(Scenario *old, Scenario *new)
{
    return judge_by(NULL, 10, old, new);
}

static void assert_outcome(Outcome outcome, Verdict verdict, const char *words)
{
    if (outcome.verdict != verdict || !strstr(outcome.reason, words))
        print_error("expected '%s' in: %s\n", words, outcome.reason);
    assert_string_equal(verdict_names[outcome.verdict], verdict_names[verdict]);
    assert_non_null(strstr(outcome.reason, words));
}

TEST(a_row_that_outgrows_the_rest_is_a_regression)
{
    assert_outcome(judge(sampled("1000 1000 500"), sampled("1000 1500 500")), VERDICT_REGRESSION,
                   "In samples, m1: self went from 1,000 to 1,500");
    assert_outcome(judge(sampled("100 100"), sampled("100 100 40")), VERDICT_REGRESSION, "m2");
    assert_outcome(judge(sampled("1000 1000 5000"), sampled("1400 2100 7000")), VERDICT_REGRESSION,
                   "m1");
}

TEST(a_slower_machine_is_no_regression_but_twice_the_work_is)
{
    assert_outcome(judge(sampled("10000 10000"), sampled("14000 14500")), VERDICT_INCONCLUSIVE, "");
    assert_outcome(judge(sampled("1000 1000"), sampled("2000 2000")), VERDICT_REGRESSION,
                   "In all of samples");
    assert_outcome(judge(sampled("1000"), sampled("2000")), VERDICT_REGRESSION, "");
}

TEST(a_gain_elsewhere_does_not_make_a_regression)
{
    assert_int_not_equal(judge(sampled("5000 5000"), sampled("5600 1000")).verdict,
                         VERDICT_REGRESSION);
}

TEST(too_few_samples_are_said_with_how_many_would_do)
{
    assert_outcome(judge(sampled("60 60"), sampled("90 60")), VERDICT_INCONCLUSIVE,
                   "too few samples to tell growth of 10% from chance: m0 would have to grow by 1");
    assert_outcome(judge_by(NULL, 50, sampled("100 100"), sampled("100 100")), VERDICT_INCONCLUSIVE,
                   "A run 8 times as long would do");
    assert_outcome(judge_by(NULL, 50, sampled("800 800"), sampled("800 800")), VERDICT_PASS, "");
    assert_outcome(judge_by(NULL, 50, sampled("800 800 20"), sampled("800 800 45")),
                   VERDICT_INCONCLUSIVE, "m2 would have to");
    assert_outcome(judge(sampled(""), sampled("")), VERDICT_INCONCLUSIVE, "next to nothing");
}

TEST(samples_that_the_kernel_lost_are_no_gain)
{
    Scenario *old = sampled("6000");
    old->profile->precision.samples_taken = 6000;
    old->profile->precision.samples_lost = 4000;
    assert_int_equal(judge(old, sampled("11000")).verdict, VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(sampled("6000"), sampled("11000")).verdict, VERDICT_REGRESSION);
}

static Scenario *by_eventpipe(const char *counts, double delay_ms)
{
    Scenario *run = sampled_by(SAMPLED_BY_EVENTPIPE, counts);
    run->profile->precision.sample_delay_ns = delay_ms * MS;
    return run;
}

TEST(late_rounds_of_eventpipe_show_a_busy_machine)
{
    assert_outcome(judge(by_eventpipe("2000", 0.2), by_eventpipe("2000 140", 0.2)),
                   VERDICT_REGRESSION, "m1");
    assert_outcome(judge(by_eventpipe("2000", 36), by_eventpipe("2000 140", 36)),
                   VERDICT_INCONCLUSIVE, "");
    assert_outcome(judge(by_eventpipe("500 500", 0.2), by_eventpipe("2000 2000", 0.2)),
                   VERDICT_REGRESSION, "");
    assert_outcome(judge(by_eventpipe("500 500", 0.2), by_eventpipe("2000 2000", 12)),
                   VERDICT_INCONCLUSIVE, "The machine was busy");
    assert_outcome(judge(by_eventpipe("500 500 3000", 0.2), by_eventpipe("2000 6000 12000", 12)),
                   VERDICT_REGRESSION, "m1");
}

TEST(samples_by_different_clocks_are_not_compared)
{
    const SampleClock clocks[] = {SAMPLED_BY_CPU_TIME, SAMPLED_BY_WALL_CLOCK,
                                  SAMPLED_BY_PROCESS_CPU_TIME, SAMPLED_BY_EVENTPIPE,
                                  SAMPLED_BY_EVENTPIPE_WITH_WAITS};
    for (size_t i = 0; i < G_N_ELEMENTS(clocks); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(clocks); j++) {
            g_autoptr(Scenario) old = sampled_by(clocks[i], "10");
            g_autoptr(Scenario) new = sampled_by(clocks[j], "10");
            g_autoptr(Profile) remarks = profile_new();
            g_autoptr(GPtrArray) found =
                compare_runs(tables_of(old), tables_of(new), &(ComparisonRules){0}, remarks, NULL);
            assert_int_equal(found != NULL, i == j);
        }
    }
}

static Scenario *with_library(const char *name)
{
    Scenario *run = sampled("1000");
    add_samples(run, method_named(run, name), 300);
    return run;
}

TEST(functions_of_a_library_that_one_run_cannot_name_are_not_new)
{
    const char *nameless = "(no symbol) [libc.so.6]";
    const char *named = "memset [libc.so.6]";
    assert_int_equal(judge(with_library(nameless), with_library(named)).verdict,
                     VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(with_library(named), with_library(nameless)).verdict,
                     VERDICT_INCONCLUSIVE);
    assert_int_equal(judge(with_library(named), with_library("memcpy [libc.so.6]")).verdict,
                     VERDICT_REGRESSION);
    assert_int_equal(judge(sampled("1000"), with_library(nameless)).verdict, VERDICT_REGRESSION);
}

TEST(the_profiler_is_not_the_program)
{
    Scenario *new = sampled("1000");
    add_samples(new, METHOD_PROFILER, 300);
    assert_int_equal(judge(sampled("1000"), new).verdict, VERDICT_INCONCLUSIVE);
}

static double poisson(GRand *random, double mean)
{
    double count = -1;
    for (double waited = 0; waited <= mean; count++)
        waited -= log(1 - g_rand_double(random));
    return count;
}

static Scenario *sampled_at_random(GRand *random)
{
    Scenario *run = sampled("");
    double speed = g_rand_double_range(random, 1, 1.5);
    for (int i = 0; i < 100; i++)
        add_samples(run, method_numbered(run, i), poisson(random, speed * 300 / (i + 1)));
    return run;
}

TEST(a_hundred_rows_at_once_raise_under_one_false_alarm_in_a_hundred)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int alarms = 0;
    for (int pair = 0; pair < 500; pair++) {
        Scenario *old = sampled_at_random(random);
        alarms += judge(old, sampled_at_random(random)).verdict == VERDICT_REGRESSION;
    }
    assert_in_range(alarms, 0, 4);
}

static void add_compile(Scenario *run, int method, gint64 ms, gboolean is_in_background)
{
    CompileEvent compile = {method_numbered(run, method), .total_ns = ms * MS, .self_ns = ms * MS,
                            .code_bytes = 100, .is_in_background = is_in_background};
    feed(run, (Batch){BATCH_COMPILE, .compile = &compile});
}

static Scenario *compiled(int methods, gint64 ms_each, gint64 ms_of_first)
{
    Scenario *run = run_new("jit", EVENT_JIT);
    for (int i = 0; i < methods; i++)
        add_compile(run, i, i ? ms_each : ms_of_first, FALSE);
    return run;
}

TEST(times_of_compiles_fail_by_more_compiles_and_not_by_a_stall)
{
    assert_outcome(judge(compiled(500, 1, 1), compiled(500, 1, 300)), VERDICT_PASS, "");
    assert_outcome(judge(compiled(500, 1, 1), compiled(500, 8, 8)), VERDICT_PASS, "");
    assert_outcome(judge(compiled(500, 1, 1), compiled(501, 3, 3)), VERDICT_PASS, "");
    assert_outcome(judge(compiled(500, 1, 1), compiled(600, 1, 1)), VERDICT_REGRESSION,
                   "with 600 compiles for 500");
    assert_outcome(judge(compiled(500, 1, 1), compiled(500, 1, 3000)), VERDICT_REGRESSION, "m0");
}

TEST(stalls_in_the_old_run_excuse_such_stalls_in_the_new)
{
    Scenario *old = compiled(500, 4, 1);
    for (int i = 1; i <= 3; i++)
        add_compile(old, i, 400, FALSE);
    assert_outcome(judge(old, compiled(500, 4, 1000)), VERDICT_PASS, "");
    assert_outcome(judge(compiled(500, 4, 1), compiled(500, 4, 1000)), VERDICT_REGRESSION, "m0");
}

static Scenario *tiered(int methods, int recompiled)
{
    Scenario *run = compiled(methods, 1, 1);
    run->profile->precision.has_tiered_compiles = TRUE;
    for (int i = 0; i < recompiled; i++)
        add_compile(run, i, 1, TRUE);
    return run;
}

TEST(what_a_runtime_compiles_by_its_own_timing_is_no_regression)
{
    for (const char *const *measure = (const char *[]){"self_ns", "compiles", "code_bytes", NULL};
         *measure; measure++) {
        assert_outcome(judge_by(*measure, 10, tiered(1000, 0), tiered(1200, 900)),
                       VERDICT_INCONCLUSIVE, "from 1,000 compiles");
        assert_outcome(judge_by(*measure, 10, tiered(1000, 0), tiered(1600, 0)), VERDICT_REGRESSION,
                       "In all of jit");
    }
}

static Scenario *paused(int pauses, gint64 ms_each)
{
    Scenario *run = run_new("gc", EVENT_GC);
    for (int i = 0; i < pauses; i++)
        feed(run, (Batch){BATCH_PAUSE, .pause = &(PauseEvent){i, PAUSE_MINOR, ms_each * MS}});
    return run;
}

TEST(pauses_fail_by_their_number_and_not_by_a_busy_machine)
{
    assert_outcome(judge(paused(100, 2), paused(112, 20)), VERDICT_INCONCLUSIVE, "too few pauses");
    assert_outcome(judge(paused(1, 2), paused(3, 200)), VERDICT_INCONCLUSIVE, "too few pauses");
    assert_outcome(judge(paused(100, 2), paused(200, 2)), VERDICT_REGRESSION, "200 pauses for 100");
    assert_int_not_equal(judge(paused(100, 4), paused(200, 1)).verdict, VERDICT_REGRESSION);
    assert_outcome(judge(paused(100, 2), paused(100, 200)), VERDICT_REGRESSION, "pause_ns");
    assert_outcome(judge(paused(0, 0), paused(0, 0)), VERDICT_PASS, "");
}

static void add_calls(Scenario *run, int method, int calls, gint64 *now_ns, gint64 ms)
{
    for (int i = 0; i < calls; i++) {
        gint64 times_ns[] = {*now_ns, *now_ns + ms * MS / calls};
        *now_ns = times_ns[1];
        CallEvents events = {times_ns, (MethodId[]){method_numbered(run, method), METHOD_NONE}, 1};
        sink_send(reporter_sink(run->reporter), (Batch){BATCH_CALLS, 0, 2, .calls = events});
    }
}

static Scenario *timed(int calls, gint64 ms, gint64 ms_of_rest)
{
    Scenario *run = run_new("calls", EVENT_CALLS);
    gint64 now_ns = 0;
    add_calls(run, 0, calls, &now_ns, ms);
    add_calls(run, 1, 1000, &now_ns, ms_of_rest);
    return run;
}

TEST(timed_calls_fail_by_more_calls_or_far_more_time_than_the_rest)
{
    assert_outcome(judge(timed(100, 1, 2000), timed(100, 140, 2000)), VERDICT_INCONCLUSIVE,
                   "wall-clock");
    assert_outcome(judge(timed(100, 1000, 2000), timed(100, 6000, 10000)), VERDICT_INCONCLUSIVE,
                   "");
    assert_outcome(judge(timed(100, 1000, 2000), timed(120, 1200, 2000)), VERDICT_REGRESSION,
                   "with 120 calls for 100");
    assert_outcome(judge(timed(100, 1000, 2000), timed(100, 5000, 2000)), VERDICT_REGRESSION, "m0");
}

static Scenario *allocated(double objects, gboolean is_sampled)
{
    Scenario *run = run_new("alloc", EVENT_ALLOC);
    run->profile->bytes_per_stack = 65536;
    run->profile->has_sampled_types = is_sampled;
    StackEvent event = {.type = TYPE_UNKNOWN, .count = objects, .bytes = 32 * objects};
    feed(run, (Batch){BATCH_ALLOCATIONS, .stack = &event});
    return run;
}

TEST(sampled_allocations_are_not_taken_for_exact)
{
    for (const char *const *measure = (const char *[]){"bytes", "count", NULL}; *measure;
         measure++) {
        assert_outcome(judge_by(*measure, 10, allocated(2e4, FALSE), allocated(3e4, FALSE)),
                       VERDICT_REGRESSION, "");
        assert_outcome(judge_by(*measure, 10, allocated(2e4, TRUE), allocated(3e4, TRUE)),
                       VERDICT_INCONCLUSIVE, "too few samples");
        assert_outcome(judge_by(*measure, 10, allocated(2e7, TRUE), allocated(2.3e7, TRUE)),
                       VERDICT_REGRESSION, "");
        assert_outcome(judge_by(*measure, 10, allocated(2e7, TRUE), allocated(2.1e7, TRUE)),
                       VERDICT_PASS, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_that_outgrows_the_rest_is_a_regression),
        cmocka_unit_test(a_slower_machine_is_no_regression_but_twice_the_work_is),
        cmocka_unit_test(a_gain_elsewhere_does_not_make_a_regression),
        cmocka_unit_test(too_few_samples_are_said_with_how_many_would_do),
        cmocka_unit_test(samples_that_the_kernel_lost_are_no_gain),
        cmocka_unit_test(late_rounds_of_eventpipe_show_a_busy_machine),
        cmocka_unit_test(samples_by_different_clocks_are_not_compared),
        cmocka_unit_test(functions_of_a_library_that_one_run_cannot_name_are_not_new),
        cmocka_unit_test(the_profiler_is_not_the_program),
        cmocka_unit_test(a_hundred_rows_at_once_raise_under_one_false_alarm_in_a_hundred),
        cmocka_unit_test(times_of_compiles_fail_by_more_compiles_and_not_by_a_stall),
        cmocka_unit_test(stalls_in_the_old_run_excuse_such_stalls_in_the_new),
        cmocka_unit_test(what_a_runtime_compiles_by_its_own_timing_is_no_regression),
        cmocka_unit_test(pauses_fail_by_their_number_and_not_by_a_busy_machine),
        cmocka_unit_test(timed_calls_fail_by_more_calls_or_far_more_time_than_the_rest),
        cmocka_unit_test(sampled_allocations_are_not_taken_for_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
