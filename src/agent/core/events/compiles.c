#include "agent/core/events/compiles.h"

#include "agent/core/os/clock.h"

typedef struct {
    const void *key;
    uint64_t start_ns;
    uint64_t nested_ns;
} OpenCompile;

void compiles_begin(CompileStack *stack, const void *key)
{
    if (pages_reserve(&stack->open, (stack->depth + 1) * sizeof(OpenCompile)))
        ((OpenCompile *)stack->open.bytes)[stack->depth++] = (OpenCompile){key, clock_ns(), 0};
}

const void *compiles_innermost(const CompileStack *stack)
{
    return stack->depth ? ((OpenCompile *)stack->open.bytes)[stack->depth - 1].key : NULL;
}

/* One more than the index of the innermost compile of `key` under `depth`, or 0. */
static uint32_t find_open(const OpenCompile *open, uint32_t depth, const void *key)
{
    while (depth > 0 && open[depth - 1].key != key)
        depth--;
    return depth;
}

uint32_t compiles_end(CompileStack *stack, const void *key, CompileTimes *times)
{
    OpenCompile *open = stack->open.bytes;
    uint32_t depth = find_open(open, stack->depth, key);
    if (depth-- == 0)
        return 0;
    uint64_t total_ns = clock_ns() - open[depth].start_ns;
    uint64_t nested_ns = 0;
    for (uint32_t i = depth; i < stack->depth; i++)
        nested_ns += open[i].nested_ns;
    *times = (CompileTimes){.start_ns = open[depth].start_ns,
                            .total_ns = total_ns,
                            .self_ns = total_ns - nested_ns,
                            .depth = depth,
                            .inside_itself = find_open(open, depth, open[depth].key) > 0};
    if (depth > 0)
        open[depth - 1].nested_ns += total_ns;
    uint32_t closed = stack->depth - depth;
    stack->depth = depth;
    return closed;
}

void compiles_write(RecordStream *stream, uint32_t method, const CompileTimes *times,
                    CompileOutcome outcome, uint64_t code_size)
{
    Field fields[] = {
        field_number(method),          field_number(times->start_ns),
        field_number(times->total_ns), field_number(times->self_ns),
        field_number(times->depth),    field_number(times->inside_itself),
        field_number(outcome),         field_number(code_size),
        field_number(times->tier),     field_number(times->is_in_background),
    };
    record_stream_add(stream, RECORD_COMPILE, fields, FIELD_COUNT(fields));
}
