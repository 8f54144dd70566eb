/* Drives the agent core with no runtime, in a child process, and reads back what it wrote. */
#include "agent/core/names.h"
#include "agent/core/session.h"
#include "agent/core/threads.h"
#include "read/input.h"
#include "scenario.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

static uint32_t method(const char *name)
{
    Field fields[] = {field_number(0), field_text(name)};
    return names_intern(RECORD_METHOD, fields, FIELD_COUNT(fields));
}

static FrameKey key(uint32_t number)
{
    return GUINT_TO_POINTER(8 * number);
}

static void enter(uint32_t number)
{
    if (!calls_try_enter(&current_thread->calls, key(number), number))
        calls_enter(&thread_attach()->calls, key(number), number);
}

static void leave(uint32_t number)
{
    if (!calls_try_leave(&current_thread->calls, key(number)))
        calls_leave(&thread_attach()->calls, key(number));
}

static void count(uint64_t address, uint32_t number)
{
    TraceCounter *counter = counters_find(&current_thread->counters, address, sizeof *counter);
    (counter ? counter : counters_insert(&thread_attach()->counters, address, number))->count++;
}

static Scenario *record_and_read(const char *options, void (*program)(void), Query query)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("jitwick-test-XXXXXX", &path, NULL));
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        AgentOptions parsed =
            options_parse(options, &(AgentAbilities){ON_MONO, EVENTS_ON_MONO, path});
        if (session_start(&parsed, &(RuntimeFacts){"Test", "1", 0}))
            program();
        session_finish(ENDING_ORDERLY);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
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

static void unbalanced_program(void)
{
    uint32_t a = method("a");
    uint32_t b = method("b");
    uint32_t c = method("c");
    leave(a);
    enter(a);
    enter(b);
    leave(c);
    enter(c);
    leave(a);
    enter(b);
}

TEST(stray_and_missing_leaves_keep_the_stack_right)
{
    const char *const options[] = {"calls", "calls,tbs=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(Scenario) run = record_and_read(options[i], unbalanced_program, by_name("tree"));
        assert_rows(run, "depth method calls", "0 a 1, 1 b 1, 2 c 1, 0 b 1");
    }
}

enum {
    MANY = 70000
};

static void many_methods_program(void)
{
    for (int i = 0; i < MANY; i++) {
        char name[16];
        g_snprintf(name, sizeof name, "m%d", i);
        uint32_t number = method(name);
        for (int call = 0; call <= i % 3; call++) {
            enter(number);
            leave(number);
            count(8 * (uint64_t)number, number);
        }
    }
}

TEST(counts_stay_exact_past_65536_methods)
{
    g_autoptr(Scenario) run = record_and_read("calls", many_methods_program, query_for("calls"));
    const Table *table = scenario_table(run);
    assert_int_equal(table_row_count(table), MANY);
    for (guint32 row = 0; row < MANY; row++) {
        const Cell *cells = table_row(table, row);
        gint64 i = g_ascii_strtoll(cells[table_name_column(table)].text + 1, NULL, 10);
        assert_int_equal(cells[table_find_column(table, "calls")].number, 2 * (i % 3 + 1));
    }
}

static void reused_address_program(void)
{
    const char *const names[] = {"old", "new", "old", "old"};
    for (int round = 0; round < 4; round++) {
        for (int call = 0; call <= round; call++)
            count(64, method(names[round]));
        threads_forget_key(round % 2 ? 64 : 0);
    }
}

TEST(a_reused_address_counts_for_its_new_method)
{
    g_autoptr(Scenario) run = record_and_read("counts", reused_address_program, by_name("calls"));
    assert_rows(run, "method calls", "new 2, old 8");
}

static void *busy_thread(void *unused)
{
    uint32_t work = method("work");
    for (int i = 0; i < 500000; i++) {
        enter(work);
        leave(work);
    }
    return unused;
}

static void threaded_program(void)
{
    pthread_t threads[6];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_create(&threads[i], NULL, busy_thread, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
}

TEST(threads_lose_nothing_to_each_other)
{
    g_autoptr(Scenario) run = record_and_read("calls,tbs=5000", threaded_program, by_name("tree"));
    assert_rows(run, "depth method calls", "0 work 3000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stray_and_missing_leaves_keep_the_stack_right),
        cmocka_unit_test(counts_stay_exact_past_65536_methods),
        cmocka_unit_test(a_reused_address_counts_for_its_new_method),
        cmocka_unit_test(threads_lose_nothing_to_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
