/* core_driver PROGRAM OPTIONS TRACE: drives the agent core with no runtime. It needs only libc, so
 * it can be built for any processor. */
#include "agent/core/session.h"
#include "agent/core/threads.h"
#include "agent/core/trace/names.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static uint32_t method(const char *name)
{
    Field fields[] = {field_number(0), field_text(name)};
    return names_intern(RECORD_METHOD, fields, FIELD_COUNT(fields));
}

static FrameKey key(uint32_t number)
{
    return (FrameKey)(8 * (uintptr_t)number);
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

enum {
    MANY = 70000
};

static void many_methods_program(void)
{
    for (int i = 0; i < MANY; i++) {
        char name[16];
        snprintf(name, sizeof name, "m%d", i);
        uint32_t number = method(name);
        for (int call = 0; call <= i % 3; call++) {
            enter(number);
            leave(number);
            count(8 * (uint64_t)number, number);
        }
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
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_create(&threads[i], NULL, busy_thread, NULL);
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

static AgentOptions options;

static bool start(void)
{
    return session_start(&options, &(RuntimeFacts){"Test", "1", 0});
}

/* Only the last recording is left in the trace. */
static void restarting_program(void)
{
    TraceCounter *last = NULL;
    for (int round = 1; round <= 3; round++) {
        session_finish(ENDING_ORDERLY);
        session_release();
        start();
        /* As a per-event path does that was under way when the recording ended. */
        if (last)
            last->count += 100;
        for (int call = 0; call < round; call++) {
            count(64, method("again"));
            enter(method("timed"));
            leave(method("timed"));
        }
        enter(method("open"));
        last = counters_find(&current_thread->counters, 64, sizeof *last);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"unbalanced", unbalanced_program},
                    {"many methods", many_methods_program},
                    {"reused address", reused_address_program},
                    {"threaded", threaded_program},
                    {"restarting", restarting_program}};
    if (argc != 4)
        return 2;
    alarm(60);
    options = options_parse(argv[2], &(AgentAbilities){NULL, EVENTS_ALL, argv[3]});
    if (!start())
        return 1;
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(programs[i].name, argv[1]) == 0)
            programs[i].run();
    }
    session_finish(ENDING_ORDERLY);
    return 0;
}
