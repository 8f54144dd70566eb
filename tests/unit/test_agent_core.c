/* Reads back what the agent core wrote. The arguments are the command that runs core_driver, which
 * may be under an emulator. */
#include "read/input.h"
#include "scenario.h"

#include <glib/gstdio.h>
#include <unistd.h>

static char **driver;

static Scenario *record_and_read(const char *options, const char *program, Query query)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("jitwick-test-XXXXXX", &path, NULL));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)driver);
    g_strv_builder_addv(words, (const char *[]){program, options, path, NULL});
    g_auto(GStrv) command = g_strv_builder_end(words);
    int status = -1;
    g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status, NULL);
    assert_int_equal(status, 0);
    Scenario *scenario = scenario_new(query);
    assert_true(input_read(path, scenario->profile, reporter_sink(scenario->reporter),
                           (Progress){0}, NULL));
    g_unlink(path);
    assert_int_equal(scenario->profile->losses, 0);
    return scenario;
}

static Query by_name(const char *view)
{
    Query query = query_for(view);
    query.sort = "method";
    return query;
}

TEST(stray_and_missing_leaves_keep_the_stack_right)
{
    const char *const options[] = {"calls", "calls,tbs=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(Scenario) run = record_and_read(options[i], "unbalanced", by_name("tree"));
        assert_rows(run, "depth method calls", "0 a 1, 1 b 1, 2 c 1, 0 b 1");
    }
}

enum {
    MANY = 70000
};

TEST(counts_stay_exact_past_65536_methods)
{
    g_autoptr(Scenario) run = record_and_read("calls", "many methods", query_for("calls"));
    const Table *table = scenario_table(run);
    assert_int_equal(table_row_count(table), MANY);
    for (guint32 row = 0; row < MANY; row++) {
        const Cell *cells = table_row(table, row);
        gint64 i = g_ascii_strtoll(cells[table_name_column(table)].text + 1, NULL, 10);
        assert_int_equal(cells[table_find_column(table, "calls")].number, 2 * (i % 3 + 1));
    }
}

TEST(a_reused_address_counts_for_its_new_method)
{
    g_autoptr(Scenario) run = record_and_read("counts", "reused address", by_name("calls"));
    assert_rows(run, "method calls", "new 2, old 8");
}

TEST(threads_lose_nothing_to_each_other)
{
    g_autoptr(Scenario) run = record_and_read("calls,tbs=5000", "threaded", by_name("tree"));
    assert_rows(run, "depth method calls", "0 work 3000000");
}

TEST(a_later_recording_has_nothing_of_an_earlier_one)
{
    g_autoptr(Scenario) run = record_and_read("calls", "restarting", by_name("calls"));
    assert_rows(run, "method calls", "again 3, open 1, timed 3");
}

int main(int argc, char **argv)
{
    driver = argv + (argc > 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stray_and_missing_leaves_keep_the_stack_right),
        cmocka_unit_test(counts_stay_exact_past_65536_methods),
        cmocka_unit_test(a_reused_address_counts_for_its_new_method),
        cmocka_unit_test(threads_lose_nothing_to_each_other),
        cmocka_unit_test(a_later_recording_has_nothing_of_an_earlier_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
