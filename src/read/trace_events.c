#include "read/trace_events.h"

/* No real amount comes near this, and sums of such do not overflow at once. */
static gint64 amount(guint64 number)
{
    return (gint64)MIN(number, G_GUINT64_CONSTANT(1) << 56);
}

static gboolean take_compile(TraceProcess *process, ThreadId thread, RecordCursor *fields)
{
    CompileEvent compile = {.method = trace_process_method(process, record_number(fields))};
    guint64 start_ns = record_number(fields);
    compile.start_ns = trace_process_time(process, start_ns);
    compile.total_ns = amount(record_number(fields));
    compile.self_ns = amount(record_number(fields));
    compile.depth = (guint32)record_number(fields);
    compile.inside_itself = record_number(fields) != 0;
    guint64 outcome = record_number(fields);
    compile.code_bytes = amount(record_number(fields));
    if (outcome >= COMPILE_OUTCOME_COUNT)
        return FALSE;
    compile.outcome = (CompileOutcome)outcome;
    trace_process_time(process, start_ns + (guint64)compile.total_ns);
    process->events |= EVENT_JIT;
    sink_send(process->input->sink, (Batch){BATCH_COMPILES, thread, 1, .compiles = &compile});
    return TRUE;
}

gboolean trace_events_take_record(TraceProcess *process, ThreadId thread, guint64 tag,
                                  RecordCursor *fields)
{
    return tag == RECORD_COMPILE && take_compile(process, thread, fields);
}

void trace_events_take_counters(TraceProcess *process, ThreadId thread, const Lanes *lanes)
{
    const TraceCounter *counters = (const TraceCounter *)lanes->bytes[0];
    const guint32 *methods = (const guint32 *)lanes->bytes[1];
    size_t count = MIN(lanes->length[0] / sizeof *counters, lanes->length[1] / sizeof *methods);
    for (size_t i = 0; i < count; i++) {
        if (counters[i].calls == 0)
            continue;
        CountEvent event = {trace_process_method(process, methods[i]), amount(counters[i].calls)};
        sink_send(process->input->sink, (Batch){BATCH_COUNTS, thread, 1, .counts = &event});
    }
}
