#include "agent/core/pause.h"

#include "agent/core/os/clock.h"
#include "agent/core/trace/names.h"

#include <stdatomic.h>

static atomic_bool is_on;
static _Atomic uint64_t end_ns;

bool pause_is_on(void)
{
    return is_on;
}

bool pause_set(bool on)
{
    if (on == is_on)
        return false;
    uint64_t now_ns = clock_ns();
    Field fields[] = {field_number(now_ns), field_number(on)};
    names_add(RECORD_PAUSE, fields, FIELD_COUNT(fields));
    if (!on)
        end_ns = now_ns;
    is_on = on;
    return true;
}

uint64_t pause_end_ns(void)
{
    return end_ns;
}
