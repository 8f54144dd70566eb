#include "analyze/calls/call_stack.h"

#include "base/dense.h"

static void clear_stack(void *stack)
{
    g_free(((CallStack *)stack)->frames);
}

GArray *call_stacks_new(void)
{
    GArray *stacks = dense_new(CallStack);
    g_array_set_clear_func(stacks, clear_stack);
    return stacks;
}

CallStack *call_stacks_prepare(GArray *stacks, const Batch *batch)
{
    CallStack *stack = dense_at(stacks, CallStack, batch->thread);
    gsize needed = stack->depth + batch->count + 2;
    if (stack->capacity < needed) {
        stack->capacity = 2 * needed;
        stack->frames = g_renew(Frame, stack->frames, stack->capacity);
        stack->frames[0] = (Frame){0};
    }
    return stack;
}

void call_stack_trim(CallStack *stack)
{
    if (stack->depth == 0) {
        g_clear_pointer(&stack->frames, g_free);
        stack->capacity = 0;
    }
}
