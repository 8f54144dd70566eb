#include "agent/coreclr/calls/tail_frames.h"

#include "agent/core/key_map.h"
#include "agent/core/os/lock.h"

enum {
    MOST_NESTED_UNWINDS = 8
};

static KeyMap indexes_by_function;

/* The runtime does not say which frame it has finished unwinding, and a `finally` may throw and
 * catch in between. It is a ring, because an exception that leaves a `finally` strands an entry. */
static AGENT_THREAD_LOCAL struct {
    uint32_t indexes[MOST_NESTED_UNWINDS];
    uint32_t depth;
} unwinding;

void tail_frames_note(ClrFunction function, const Site *site)
{
    if (!site || site->layout != PROBES_AT_EXITS) {
        key_map_forget(&indexes_by_function, function);
        return;
    }
    /* Not before, since it slows every exception. */
    clr_change_flags(CLR_WATCH_EXCEPTIONS, 0);
    key_map_put(&indexes_by_function, function, (KeyValue){.id = site->index});
}

void tail_frames_release(void)
{
    key_map_forget_all(&indexes_by_function);
}

static void on_unwinding(ClrFunction function)
{
    unwinding.indexes[unwinding.depth++ % MOST_NESTED_UNWINDS] =
        key_map_get(&indexes_by_function, function).id;
}

static uint32_t take_innermost(void)
{
    uint32_t *entry = &unwinding.indexes[--unwinding.depth % MOST_NESTED_UNWINDS];
    uint32_t index = *entry;
    *entry = 0;
    return index;
}

static void on_unwound(void)
{
    uint32_t index = take_innermost();
    if (index)
        probes_leave_if_innermost(index);
}

/* The frame that catches stays. */
static void on_catch(void)
{
    take_innermost();
}

const Listener tail_frames_listeners[] = {
    LISTEN(ON_UNWINDING_FRAME, on_unwinding),
    LISTEN(ON_FRAME_UNWOUND, on_unwound),
    LISTEN(ON_CATCH, on_catch),
    {0},
};
