#include "agent/core/session.h"

#include "agent/core/command_line.h"
#include "agent/core/message.h"
#include "agent/core/names.h"
#include "agent/core/spool.h"
#include "agent/core/spool_file.h"
#include "agent/core/status.h"
#include "agent/core/threads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static atomic_bool needs_finishing;

static void on_failure(const char *reason)
{
    Field fields[] = {field_number(clock_ns()), field_text(reason)};
    names_add_last(RECORD_TROUBLE, fields, FIELD_COUNT(fields));
    agent_say("%s: %s; recording has stopped and the program runs on", spool_file_path(), reason);
}

static void on_fork_in_child(void)
{
    needs_finishing = false;
    status_stop();
    agent_lock_reset();
    thread_abandon();
}

static void describe_process(const AgentOptions *options, const RuntimeFacts *runtime)
{
    CommandLine command = command_line_read();
    command_line_join(&command);
    Field fields[] = {
        field_number((uint64_t)getpid()), field_number((uint64_t)time(NULL)),
        field_number(options->events),    field_number(runtime->flags),
        field_text(runtime->name),        field_text(runtime->version),
        field_text(command.bytes),
    };
    names_add(RECORD_PROCESS, fields, FIELD_COUNT(fields));
    free(command.bytes);
}

bool session_start(const AgentOptions *options, const RuntimeFacts *runtime)
{
    if (!spool_open(options))
        return false;
    status_start(on_failure);
    if (!threads_start())
        return false;
    needs_finishing = true;
    pthread_atfork(NULL, NULL, on_fork_in_child);
    describe_process(options, runtime);
    filter_describe(&options->filter);
    if (options->events & EVENT_CALLS)
        calls_configure(options);
    return status_is_recording();
}

void session_finish(Ending ending)
{
    if (!atomic_exchange(&needs_finishing, false))
        return;
    agent_lock();
    status_stop();
    Field fields[] = {field_number(clock_ns()), field_number(ending)};
    names_add_last(RECORD_END, fields, FIELD_COUNT(fields));
    spool_finish();
    agent_unlock();
}
