#include "agent/coreclr/own_stack.h"

#include "agent/coreclr/names/naming.h"
#include "format/trace/call_steps.h"

enum {
    INFO_WALK_STACK = 36
};

typedef HResult (*FrameVisitor)(ClrFunction, uintptr_t, uintptr_t, uint32_t, void *, StackRecord *);

/* A run of native frames comes with no function. */
static HResult add_frame(ClrFunction function, uintptr_t address, uintptr_t frame, uint32_t size,
                         void *context, StackRecord *record)
{
    (void)address;
    (void)frame;
    (void)size;
    (void)context;
    return !function || stack_record_add_method(record, naming_function(function)) ? COM_OK
                                                                                   : COM_FAILED;
}

void own_stack_write(AgentThread *thread, const AgentOptions *options, RecordTag tag, uint32_t type,
                     uint64_t size)
{
    if (!stack_record_reserve(&thread->stack, options->most_frames))
        return;
    bool times_calls = options->events & EVENT_CALLS;
    if (times_calls)
        calls_begin_aside(&thread->calls, TRACE_FRAME_PROFILER);
    stack_record_clear(&thread->stack);
    CLR_INFO(INFO_WALK_STACK, ClrThread, FrameVisitor, uint32_t, StackRecord *, void *, uint32_t)
    (clr.info, 0, add_frame, 0, &thread->stack, NULL, 0);
    stack_record_write(&thread->stack, &thread->records, tag, type, size);
    if (times_calls)
        calls_end_aside(&thread->calls, TRACE_FRAME_PROFILER);
}
