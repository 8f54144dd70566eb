/* A trace makes the runtime describe its event sources by reflection, which costs a short program
 * more compiles than all else that it does. That work is the profiler's, and this finds it. */
#include "read/nettrace_process.h"

static guint64 root_of(const ClrEvent *event)
{
    const ClrStack *stack = event->stack;
    return stack && stack->address_count ? stack->addresses[stack->address_count - 1] : 0;
}

/* Since .NET 8, the first source that is described needs stubs with this name. */
void clr_tracing_learn(ClrProcess *process, const ClrEvent *event)
{
    if (event->kind != CLR_COMPILE_START || process->tracing_root)
        return;
    Fields payload = event->payload;
    fields_bytes(&payload, 24);
    fields_utf16(&payload);
    g_autofree char *name = fields_text(&payload);
    if (g_str_has_prefix(name, "InvokeStub_EventAttribute."))
        process->tracing_root = root_of(event);
}

gsize clr_tracing_count_frames(ClrProcess *process, const ClrEvent *event, const MethodId *frames,
                               gsize depth)
{
    /* A run that was killed has no names for the framework, but the set-up has a root of its own.
     */
    if (depth > 0 && frames[depth - 1] == METHOD_UNRESOLVED && !process->has_rundown &&
        root_of(event) == process->tracing_root)
        return depth;
    return clr_roles_count_ours(process->roles, frames, depth);
}
