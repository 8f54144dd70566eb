/* Finds the work that tracing itself causes, so that it is charged to the profiler. A trace makes
 * the runtime describe its event sources by reflection, which costs a short program more compiles
 * than all else that it does. */
#include "read/nettrace/process.h"

/* The runtime holds back its background compiles for a tenth of a second at a time. */
#define LONGEST_GAP_IN_BURST_NS G_GINT64_CONSTANT(500000000)
#define LONGEST_BURST_NS (4 * LONGEST_GAP_IN_BURST_NS)

static guint64 root_of(const ClrEvent *event)
{
    const ClrStack *stack = event->stack;
    return stack && stack->address_count ? stack->addresses[stack->address_count - 1] : 0;
}

/* Since .NET 8, the first source that is described needs stubs with this name. */
static void learn_root(ClrTracing *tracing, const ClrEvent *event)
{
    ByteCursor payload = event->payload;
    take_bytes(&payload, 24); /* the method, its module, its token and its size */
    take_utf16(&payload);     /* its type */
    g_autofree char *name = take_utf16_as_text(&payload);
    if (g_str_has_prefix(name, "InvokeStub_EventAttribute."))
        tracing->root = root_of(event);
}

static void learn_module(ClrTracing *tracing, ByteCursor payload)
{
    take_bytes(&payload, 24); /* the module, its assembly, and flags */
    g_autofree char *path = take_utf16_as_text(&payload);
    tracing->began_with_process |= g_str_has_suffix(path, "System.Private.CoreLib.dll");
}

void clr_tracing_learn(ClrProcess *process, const ClrEvent *event)
{
    if (event->kind == CLR_COMPILE_START && !process->tracing.root)
        learn_root(&process->tracing, event);
    else if (event->kind == CLR_MODULE_LOAD)
        learn_module(&process->tracing, event->payload);
}

/* In a process that already runs, setting up tracing makes about a hundred methods of the core
 * library busy, and they are compiled again. Those compiles have no stack. They are recognised as
 * the first burst of recompiles, if that includes the code that reads attributes. A compile in any
 * other module is the program's, and ends the burst. */
void clr_tracing_learn_recompile(ClrProcess *process, ByteCursor payload, gint64 time_ns)
{
    ClrTracing *tracing = &process->tracing;
    take_bytes(&payload, 8); /* the method */
    guint64 module = take_wide_le(&payload, 8);
    if (!tracing->burst_module) {
        tracing->burst_module = module;
        tracing->burst_end_ns = process->stream->start_ns;
    }
    tracing->burst_is_over |= module != tracing->burst_module ||
                              time_ns - tracing->burst_end_ns > LONGEST_GAP_IN_BURST_NS ||
                              time_ns - process->stream->start_ns > LONGEST_BURST_NS;
    if (tracing->burst_is_over)
        return;
    take_bytes(&payload, 20); /* the code's address and size, the token, and flags */
    g_autofree char *type = take_utf16_as_text(&payload);
    tracing->burst_reads_attributes |= g_str_equal(type, "System.Reflection.CustomAttribute");
    tracing->burst_end_ns = time_ns;
}

gboolean clr_tracing_caused_recompile(const ClrProcess *process, gint64 time_ns)
{
    const ClrTracing *tracing = &process->tracing;
    return !tracing->began_with_process && tracing->burst_reads_attributes &&
           time_ns <= tracing->burst_end_ns;
}

gsize clr_tracing_count_frames(ClrProcess *process, const ClrEvent *event, const MethodId *frames,
                               gsize depth)
{
    /* A run that was killed has no names for the framework, but the set-up has a root of its own.
     */
    if (depth > 0 && frames[depth - 1] == METHOD_UNRESOLVED && !process->has_rundown &&
        root_of(event) == process->tracing.root)
        return depth;
    return clr_roles_count_ours(process->roles, frames, depth);
}
