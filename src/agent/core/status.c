#include "agent/core/status.h"

#include "agent/core/lock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_bool recording;
static void (*report_failure)(const char *reason);

void status_start(void (*on_failure)(const char *reason))
{
    report_failure = on_failure;
    recording = true;
}

bool status_is_recording(void)
{
    return atomic_load_explicit(&recording, memory_order_relaxed);
}

void status_stop(void)
{
    recording = false;
}

void status_fail(const char *what, int error)
{
    char reason[160];
    snprintf(reason, sizeof reason, "%s%s%s", what, error ? ": " : "",
             error ? strerror(error) : "");
    agent_lock();
    if (atomic_exchange(&recording, false))
        report_failure(reason);
    agent_unlock();
}
