#include "agent/core/status.h"

#include "agent/core/keeper.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_bool recording;
static const char *_Atomic failure; /* NULL once it has been taken */
static int failure_error;

void status_start(void)
{
    failure = NULL;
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
    if (!atomic_exchange(&recording, false))
        return;
    failure_error = error;
    failure = what;
    keeper_wake();
}

bool status_take_failure(FailureReason *reason)
{
    const char *what = atomic_exchange(&failure, NULL);
    if (what)
        snprintf(reason->text, sizeof reason->text, "%s%s%s", what, failure_error ? ": " : "",
                 failure_error ? strerror(failure_error) : "");
    return what != NULL;
}
