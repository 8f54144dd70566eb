#include "agent/jvmti/classes/probed_code.h"

#include "agent/jvmti/classes/instructions.h"

enum {
    LONGEST_CODE = 65535,
    LONGEST_COMPILED_CODE = 8000, /* HotSpot's HugeMethodLimit */
    JUMP_SIZE = 3,
    KEY_SLOTS = 2,
};

static void put(ProbedCode *code, uint64_t number, size_t width)
{
    buffer_add(&code->draft->out, number, width);
}

static uint32_t here(const ProbedCode *code)
{
    return (uint32_t)(code->draft->out.size - code->code_start);
}

static bool is_timed(const ProbedCode *code)
{
    return code->plan.probes & PROBES_TIME;
}

static void require_room(ProbedCode *code, bool fits)
{
    if (!fits && code->outcome == CODE_WRITTEN)
        code->outcome = CODE_TOO_LARGE;
}

const Place *probed_code_place(ProbedCode *code, int64_t offset)
{
    const MethodPlan *plan = &code->plan;
    if (offset >= 0 && offset <= plan->size && (plan->places[offset].marks & PLACE_IS_INSTRUCTION))
        return &plan->places[offset];
    code->outcome = CODE_MALFORMED;
    return plan->places;
}

static void put_probe(ProbedCode *code, Probe probe)
{
    uint32_t *constant = &code->draft->probe_constants[probe];
    if (!*constant)
        *constant = constants_add_member(&code->draft->pool, CONSTANT_METHOD, probe_names[probe]);
    put(code, OP_INVOKESTATIC, 1);
    put(code, *constant, 2);
}

static uint32_t local_access_size(uint32_t local)
{
    return local < 4 ? 1 : local <= UINT8_MAX ? 2 : 4;
}

/* `opcode` is the plain form of a load or a store. */
static void put_local(ProbedCode *code, uint32_t opcode, uint32_t local)
{
    uint32_t first_short = opcode < OP_ISTORE ? OP_ILOAD_0 + 4 * (opcode - OP_ILOAD)
                                              : OP_ISTORE_0 + 4 * (opcode - OP_ISTORE);
    uint32_t size = local_access_size(local);
    put(code,
        size == 1   ? first_short + local
        : size == 2 ? opcode << 8 | local
                    : (uint32_t)OP_WIDE << 24 | opcode << 16 | local,
        size);
}

static void put_mark(ProbedCode *code, uint32_t mark)
{
    if (mark)
        put(code, OP_SIPUSH << 16 | mark, 3);
    else
        put(code, OP_ICONST_0, 1);
}

static void put_with_key(ProbedCode *code, Probe probe)
{
    put_local(code, OP_LLOAD, code->key_local);
    put_probe(code, probe);
}

static void put_settle(ProbedCode *code, uint32_t mark)
{
    put_local(code, OP_LLOAD, code->key_local);
    put_mark(code, mark);
    put_probe(code, PROBE_SETTLE);
}

static void put_entry(ProbedCode *code)
{
    const MethodPlan *plan = &code->plan;
    uint32_t counter = plan->method->counter;
    if (plan->probes & (PROBES_COUNT | PROBES_TIME))
        put(code,
            code->counter_constant ? OP_LDC_W << 16 | code->counter_constant
                                   : OP_SIPUSH << 16 | counter,
            3);
    if (is_timed(code)) {
        put_mark(code, plan->construction.mark);
        put_probe(code, PROBE_ENTER);
        put_local(code, OP_LSTORE, code->key_local);
    } else if (plan->probes & PROBES_COUNT) {
        put_probe(code, PROBE_HIT);
    }
    if (plan->probes & PROBES_UNCAUGHT) {
        put_local(code, OP_ALOAD, 1);
        put_probe(code, PROBE_CAUGHT);
    }
}

/* A handler may run with hardly any stack left, and must run all the same. So its probes have a
 * handler of their own, the guard, which drops their StackOverflowError. The guard catches
 * everything, or HotSpot would see a way out with a monitor held, and not compile the method. */
static void put_handler_probes(ProbedCode *code, Place *place)
{
    put_local(code, OP_ASTORE, code->exception_local);
    if (place->marks & PLACE_SETTLES)
        put_settle(code, 0);
    if (place->marks & PLACE_CATCHES_ERRORS) {
        put_local(code, OP_ALOAD, code->exception_local);
        put_probe(code, PROBE_CAUGHT);
    }
    put(code, OP_GOTO << 16 | (JUMP_SIZE + 1), JUMP_SIZE);
    place->guard = here(code);
    put(code, OP_POP, 1);
    put_local(code, OP_ALOAD, code->exception_local);
}

static void put_probes_before(ProbedCode *code, const Instruction *at, Place *place)
{
    const MethodPlan *plan = &code->plan;
    if (place->marks & PLACE_HAS_GUARD)
        put_handler_probes(code, place);
    if (instruction_is_return(at) && (plan->probes & PROBES_MADE)) {
        put_local(code, OP_ALOAD, 0);
        put_probe(code, PROBE_MADE);
    }
    if (instruction_is_return(at) && is_timed(code))
        put_with_key(code, PROBE_LEAVE);
    if (at->opcode == OP_ATHROW && (plan->probes & PROBES_THROWS) &&
        !(place->marks & PLACE_ENDS_FINALLY)) {
        put(code, OP_DUP, 1);
        put_probe(code, PROBE_THROWN);
    }
    if (at->offset == plan->construction.call)
        put_settle(code, plan->construction.callee_mark);
}

static void move_jump(ProbedCode *code, const Instruction *at, ByteCursor *operands, size_t width)
{
    uint32_t distance = take_be(operands, width);
    int64_t target = (int64_t)at->offset + (width == 2 ? (int16_t)distance : (int32_t)distance);
    int64_t moved =
        (int64_t)probed_code_place(code, target)->start - code->plan.places[at->offset].instruction;
    require_room(code, width > 2 || moved == (int16_t)moved);
    put(code, (uint64_t)moved, width);
}

static void move_switch(ProbedCode *code, const Instruction *at)
{
    bool is_table = at->opcode == OP_TABLESWITCH;
    uint32_t padding = switch_padding(here(code));
    put(code, at->opcode, 1);
    put(code, 0, padding);
    ByteCursor operands = at->operands;
    move_jump(code, at, &operands, 4);
    buffer_add_bytes(&code->draft->out, take_bytes(&operands, is_table ? 8 : 4));
    while (bytes_left(operands) > 0) {
        buffer_add_bytes(&code->draft->out, take_bytes(&operands, is_table ? 0 : 4));
        move_jump(code, at, &operands, 4);
    }
}

static void move_instruction(ProbedCode *code, const Instruction *at)
{
    ByteCursor operands = at->operands;
    if (at->opcode == OP_TABLESWITCH || at->opcode == OP_LOOKUPSWITCH) {
        move_switch(code, at);
    } else if (instruction_is_jump(at)) {
        put(code, at->opcode, 1);
        move_jump(code, at, &operands, bytes_left(operands));
    } else {
        buffer_add_bytes(&code->draft->out, bytes_part(code->plan.method->instructions, at->offset,
                                                       at->end - at->offset));
    }
}

static uint32_t put_catch(ProbedCode *code, bool is_needed)
{
    if (!is_timed(code) || !is_needed)
        return NO_OFFSET;
    uint32_t start = here(code);
    put_with_key(code, code->plan.construction.mark ? PROBE_UNWIND : PROBE_LEAVE);
    put(code, OP_ATHROW, 1);
    return start;
}

static void put_instructions(ProbedCode *code)
{
    MethodPlan *plan = &code->plan;
    code->draft->out.size = code->code_start;
    code->outcome = CODE_WRITTEN;
    put_entry(code);
    for (Instruction at = {0}; instruction_next(plan->method->instructions, &at);) {
        Place *place = &plan->places[at.offset];
        place->start = here(code);
        put_probes_before(code, &at, place);
        place->instruction = here(code);
        move_instruction(code, &at);
        if (at.offset == plan->construction.call)
            put_settle(code, 0);
    }
    plan->places[plan->size].start = plan->places[plan->size].instruction = here(code);
    code->early_catch = put_catch(code, plan->construction.early_end > 0);
    code->late_catch = put_catch(code, plan->construction.late_start < plan->size);
}

static void put_handler(ProbedCode *code, Handler handler)
{
    put(code, handler.start, 2);
    put(code, handler.end, 2);
    put(code, handler.target, 2);
    put(code, handler.type, 2);
}

static void put_catch_handler(ProbedCode *code, uint32_t start, uint32_t end, uint32_t target)
{
    if (target != NO_OFFSET)
        put_handler(code, (Handler){.start = probed_code_place(code, start)->start,
                                    .end = probed_code_place(code, end)->start,
                                    .target = target});
}

/* The VM takes the first that matches: a guard, then the method's own, then the added catches. */
static void put_handlers(ProbedCode *code)
{
    const MethodPlan *plan = &code->plan;
    size_t count_offset = code->draft->out.size;
    put(code, 0, 2);
    for (uint32_t offset = 0; plan->guard_count && offset < plan->size; offset++) {
        const Place *place = &plan->places[offset];
        if (place->marks & PLACE_HAS_GUARD)
            put_handler(code,
                        (Handler){.start = place->start + local_access_size(code->exception_local),
                                  .end = place->guard - JUMP_SIZE,
                                  .target = place->guard});
    }
    for (ByteCursor in = plan->handlers; bytes_left(in) > 0;) {
        Handler handler = take_handler(&in);
        put_handler(code, (Handler){.start = probed_code_place(code, handler.start)->start,
                                    .end = probed_code_place(code, handler.end)->start,
                                    .target = probed_code_place(code, handler.target)->start,
                                    .type = handler.type});
    }
    put_catch_handler(code, 0, plan->construction.early_end, code->early_catch);
    put_catch_handler(code, plan->construction.late_start, plan->size, code->late_catch);
    size_t count = (code->draft->out.size - count_offset) / HANDLER_SIZE;
    require_room(code, count <= UINT16_MAX);
    buffer_set(&code->draft->out, count_offset, count, 2);
}

static void put_limits(ProbedCode *code)
{
    const MethodPlan *plan = &code->plan;
    code->key_local = plan->max_locals;
    code->exception_local = plan->max_locals + (is_timed(code) ? KEY_SLOTS : 0);
    uint32_t locals = code->exception_local + (plan->guard_count > 0);
    /* A count is made on an empty stack. The other probes' arguments go on top of the method's. */
    uint32_t more = is_timed(code) ? KEY_SLOTS + 1 : plan->probes != PROBES_COUNT;
    uint32_t stack = plan->max_stack + more > 0 ? plan->max_stack + more : 1;
    require_room(code, locals <= UINT16_MAX && stack <= UINT16_MAX);
    put(code, stack, 2);
    put(code, locals, 2);
}

void probed_code_write(ProbedCode *code)
{
    const MethodPlan *plan = &code->plan;
    if ((plan->probes & (PROBES_COUNT | PROBES_TIME)) && plan->method->counter > INT16_MAX)
        code->counter_constant = constants_add_integer(&code->draft->pool, plan->method->counter);
    put_limits(code);
    bool has_room = code->outcome == CODE_WRITTEN;
    put(code, 0, 4);
    code->code_start = code->draft->out.size;
    /* The first time finds the places that the jumps of the second lead to. */
    put_instructions(code);
    put_instructions(code);
    uint32_t limit = plan->size <= LONGEST_COMPILED_CODE ? LONGEST_COMPILED_CODE : LONGEST_CODE;
    require_room(code, has_room && here(code) <= limit);
    buffer_set(&code->draft->out, code->code_start - 4, here(code), 4);
    put_handlers(code);
}
