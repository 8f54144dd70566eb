#include "agent/jvmti/classes/method_plan.h"

#include "agent/jvmti/calls/frame_keys.h"
#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/classes/instructions.h"
#include "agent/jvmti/classes/stack_map.h"

#include <stdlib.h>

enum {
    /* The handler of a synchronized block is astore, aload, monitorexit. */
    INSTRUCTIONS_TO_UNLOCK = 3,
};

static bool take_parts(MethodPlan *plan)
{
    ByteCursor in = plan->method->code_attribute;
    plan->max_stack = take_be(&in, 2);
    plan->max_locals = take_be(&in, 2);
    plan->size = (uint32_t)bytes_left(take_bytes(&in, take_be(&in, 4)));
    plan->handlers = take_bytes(&in, HANDLER_SIZE * (uint64_t)take_be(&in, 2));
    plan->attributes = in;
    for (uint32_t count = take_be(&in, 2); count > 0 && !in.malformed; count--) {
        ByteCursor name = class_file_text(plan->file, take_be(&in, 2));
        ByteCursor body = take_bytes(&in, take_be(&in, 4));
        if (bytes_equal(name, "StackMapTable"))
            plan->stack_map = body;
    }
    return !in.malformed && bytes_left(in) == 0 && plan->size > 0 && plan->size <= UINT16_MAX;
}

static MethodReference callee_of(const MethodPlan *plan, const Instruction *call)
{
    ByteCursor operands = call->operands;
    return class_file_method_reference(plan->file, take_be(&operands, 2));
}

/* Another agent may hand the VM a class that it got from us. Its probes are then left as they are.
 */
static bool mark_instructions(MethodPlan *plan)
{
    Instruction at = {0};
    while (instruction_next(plan->method->instructions, &at)) {
        plan->places[at.offset].marks = PLACE_IS_INSTRUCTION;
        if (at.opcode == OP_INVOKESTATIC && bytes_equal(callee_of(plan, &at).owner, COUNTER_CLASS))
            plan->probes = 0;
    }
    plan->places[plan->size].marks = PLACE_IS_INSTRUCTION;
    return at.end == plan->size;
}

static bool only_unlocks(const MethodPlan *plan, uint32_t handler)
{
    Instruction at = {.end = handler};
    for (int i = 0; i < INSTRUCTIONS_TO_UNLOCK; i++) {
        if (instruction_next(plan->method->instructions, &at) && at.opcode == OP_MONITOREXIT)
            return true;
    }
    return false;
}

/* A `finally` keeps the exception in a local, runs its body, and throws that local again. */
static void mark_end_of_finally(MethodPlan *plan, uint32_t handler)
{
    Instruction at = {.end = handler};
    if (!instruction_next(plan->method->instructions, &at) || at.opcode != OP_ASTORE)
        return;
    const uint32_t kept = at.local;
    bool has_loaded = false;
    while (instruction_next(plan->method->instructions, &at) &&
           !(instruction_is_store(&at) && at.local == kept)) {
        if (has_loaded && at.opcode == OP_ATHROW) {
            plan->places[at.offset].marks |= PLACE_ENDS_FINALLY;
            return;
        }
        has_loaded = at.opcode == OP_ALOAD && at.local == kept;
    }
}

/* The VM makes these two errors without running a constructor. */
static bool catches_overflow_or_no_memory(ByteCursor type)
{
    return bytes_equal(type, "java/lang/StackOverflowError") ||
           bytes_equal(type, "java/lang/OutOfMemoryError") ||
           bytes_equal(type, "java/lang/VirtualMachineError") ||
           bytes_equal(type, "java/lang/Error") || bytes_equal(type, "java/lang/Throwable");
}

static bool mark_handlers(MethodPlan *plan)
{
    for (ByteCursor in = plan->handlers; bytes_left(in) > 0;) {
        Handler handler = take_handler(&in);
        if (handler.target >= plan->size ||
            !(plan->places[handler.target].marks & PLACE_IS_INSTRUCTION))
            return false;
        unsigned *marks = &plan->places[handler.target].marks;
        bool had_guard = *marks & PLACE_HAS_GUARD;
        if ((plan->probes & PROBES_TIME) && !only_unlocks(plan, handler.target))
            *marks |= PLACE_SETTLES;
        if ((plan->probes & PROBES_THROWS) && !handler.type)
            mark_end_of_finally(plan, handler.target);
        else if ((plan->probes & PROBES_THROWS) &&
                 catches_overflow_or_no_memory(class_file_class_name(plan->file, handler.type)))
            *marks |= PLACE_CATCHES_ERRORS;
        plan->guard_count += !had_guard && (*marks & PLACE_HAS_GUARD);
    }
    return true;
}

static uint32_t mark_of_constructor(ByteCursor owner, ByteCursor descriptor)
{
    uint32_t hash = 0;
    while (bytes_left(owner) + bytes_left(descriptor) > 0)
        hash = 31 * hash + take_byte(bytes_left(owner) ? &owner : &descriptor);
    return 1 + hash % (KEY_MARK_MASK - 1);
}

static bool calls_constructor(const MethodPlan *plan, const Instruction *at)
{
    return at->opcode == OP_INVOKESPECIAL && bytes_equal(callee_of(plan, at).name, "<init>");
}

static bool are_equal(ByteCursor a, ByteCursor b)
{
    return bytes_left(a) == bytes_left(b) &&
           (bytes_left(a) == 0 || memcmp(a.next, b.next, bytes_left(a)) == 0);
}

static bool may_initialise_this(const MethodPlan *plan, const Instruction *at)
{
    if (!calls_constructor(plan, at))
        return false;
    ByteCursor owner = callee_of(plan, at).owner;
    return are_equal(owner, plan->file->name) || are_equal(owner, plan->file->super_name);
}

/* 0 if the code up to there only loads and stores, and so needs no handler. */
static uint32_t find_early_end(const MethodPlan *plan, uint32_t limit)
{
    bool may_throw = false;
    Instruction at = {0};
    while (instruction_next(plan->method->instructions, &at) && at.offset < limit &&
           !may_initialise_this(plan, &at) && !(instruction_is_store(&at) && at.local == 0))
        may_throw |= at.opcode > OP_ALOAD && at.opcode != OP_PUTFIELD;
    return may_throw ? at.offset : 0;
}

static bool has_item(const FrameItems *list, uint32_t count, FrameItem item)
{
    for (uint32_t i = 0; i < count; i++) {
        if (list->items[i].tag == item.tag && list->items[i].operand == item.operand)
            return true;
    }
    return false;
}

/* Those that a `new` has made, and no constructor has been called for yet. */
static uint32_t count_new_objects(const StackFrame *frame)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < frame->locals.count; i++) {
        FrameItem item = frame->locals.items[i];
        count += item.tag == ITEM_UNINITIALIZED && !has_item(&frame->locals, i, item);
    }
    for (uint32_t i = 0; i < frame->stack.count; i++) {
        FrameItem item = frame->stack.items[i];
        count += item.tag == ITEM_UNINITIALIZED && !has_item(&frame->stack, i, item) &&
                 !has_item(&frame->locals, frame->locals.count, item);
    }
    return count;
}

static bool has_empty_constructor(ByteCursor owner)
{
    return bytes_equal(owner, "java/lang/Object") || bytes_equal(owner, "java/lang/Record") ||
           bytes_equal(owner, "java/lang/Number") || bytes_equal(owner, "java/lang/Enum");
}

/* From `start` to `late_start` the code runs straight. The call of super() or this() is the first
 * call of a constructor that no `new` is waiting for. */
static void find_delegation(MethodPlan *plan, uint32_t start, uint32_t new_objects)
{
    Construction *found = &plan->construction;
    Instruction at = {.end = start};
    while (instruction_next(plan->method->instructions, &at) && at.offset < found->late_start) {
        new_objects += at.opcode == OP_NEW;
        if (!calls_constructor(plan, &at) || new_objects-- > 0)
            continue;
        MethodReference callee = callee_of(plan, &at);
        found->late_start = at.end;
        if (may_initialise_this(plan, &at) && !has_empty_constructor(callee.owner)) {
            found->call = at.offset;
            found->callee_mark = mark_of_constructor(callee.owner, callee.descriptor);
        }
    }
}

static void plan_construction(MethodPlan *plan)
{
    const FrameItem early_this = {.tag = ITEM_UNINITIALIZED_THIS};
    uint32_t early_limit = plan->size;
    uint32_t last_early = 0;
    uint32_t new_objects = 0;
    uint32_t first_late = plan->size;
    FrameReader reader = frame_reader_start(plan->file, plan->method, plan->stack_map);
    for (const StackFrame *frame = &reader.frame; frame_reader_next(&reader);) {
        if (!has_item(&frame->locals, frame->locals.count > 0, early_this) &&
            frame->offset < early_limit)
            early_limit = frame->offset;
        if (has_item(&frame->locals, frame->locals.count, early_this)) {
            last_early = frame->offset;
            new_objects = count_new_objects(frame);
            first_late = plan->size;
        } else if (frame->offset < first_late) {
            first_late = frame->offset;
        }
    }
    frame_clear(&reader.frame);
    plan->construction.early_end = find_early_end(plan, early_limit);
    plan->construction.late_start = first_late;
    plan->construction.mark = mark_of_constructor(plan->file->name, plan->method->descriptor);
    find_delegation(plan, last_early, new_objects);
}

static bool has_throw(const MethodPlan *plan)
{
    for (Instruction at = {0}; instruction_next(plan->method->instructions, &at);) {
        unsigned marks = plan->places[at.offset].marks;
        if ((at.opcode == OP_ATHROW && !(marks & PLACE_ENDS_FINALLY)) ||
            (marks & PLACE_CATCHES_ERRORS))
            return true;
    }
    return false;
}

/* One that calls this() instead would report its exception a second time. */
static bool calls_object_constructor(const MethodPlan *plan)
{
    for (Instruction at = {0}; instruction_next(plan->method->instructions, &at);) {
        if (may_initialise_this(plan, &at))
            return are_equal(callee_of(plan, &at).owner, plan->file->super_name);
    }
    return false;
}

bool method_plan_make(MethodPlan *plan, const ClassFile *file, const ClassMethod *method)
{
    *plan = (MethodPlan){
        .file = file, .method = method, .probes = method->probes, .construction.call = NO_OFFSET};
    if (!take_parts(plan) || !(plan->places = calloc(plan->size + 1, sizeof *plan->places)) ||
        !mark_instructions(plan) || !mark_handlers(plan))
        return false;
    if ((plan->probes & PROBES_THROWS) && !has_throw(plan))
        plan->probes &= ~(unsigned)PROBES_THROWS;
    if ((plan->probes & PROBES_MADE) && !calls_object_constructor(plan))
        plan->probes &= ~(unsigned)PROBES_MADE;
    if ((plan->probes & PROBES_TIME) && bytes_equal(method->name, "<init>"))
        plan_construction(plan);
    return true;
}
