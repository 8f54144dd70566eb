#include "agent/jvmti/classes/code_attributes.h"

#include "agent/jvmti/classes/stack_map.h"

enum {
    FIRST_VERSION_WITH_STACK_MAPS = 50,
    /* Kinds of target of a type annotation in code. Those below the first are local variables. */
    TARGET_CATCH = 0x42,
    TARGET_FIRST_WITH_ARGUMENT = 0x47,
};

static const char throwable_name[] = "java/lang/Throwable";

/* Copies one attribute to the draft. */
typedef struct {
    ByteCursor in;
    Buffer *out;
    ProbedCode *code;
} Copier;

static uint32_t copy_number(Copier *copier, size_t width)
{
    uint32_t number = take_be(&copier->in, width);
    buffer_add(copier->out, number, width);
    return number;
}

static void copy_bytes(Copier *copier, size_t size)
{
    buffer_add_bytes(copier->out, take_bytes(&copier->in, size));
}

static void copy_list(Copier *copier, void (*copy_item)(Copier *copier))
{
    for (uint32_t count = copy_number(copier, 2); count > 0 && !copier->in.malformed; count--)
        copy_item(copier);
}

/* The VM does not mind an offset in these tables that is inside an instruction, so it is taken for
 * the next instruction. */
static const Place *place_from(const Copier *copier, uint32_t offset)
{
    const MethodPlan *plan = &copier->code->plan;
    const Place *place = &plan->places[offset < plan->size ? offset : plan->size];
    while (!(place->marks & PLACE_IS_INSTRUCTION))
        place++;
    return place;
}

/* The first line and the parameters cover the probes at the method's start too. */
static uint32_t moved_start(const Copier *copier, uint32_t offset)
{
    if (offset == 0)
        return 0;
    const MethodPlan *plan = &copier->code->plan;
    const Place *place = place_from(copier, offset);
    /* A start must stay inside the code. */
    return place->start - (place == &plan->places[plan->size] && offset < plan->size);
}

static void move_line(Copier *copier)
{
    buffer_add(copier->out, moved_start(copier, take_be(&copier->in, 2)), 2);
    copy_bytes(copier, 2);
}

static void move_range(Copier *copier)
{
    uint32_t start = take_be(&copier->in, 2);
    uint32_t end = place_from(copier, start + take_be(&copier->in, 2))->start;
    buffer_add(copier->out, moved_start(copier, start), 2);
    buffer_add(copier->out, end - moved_start(copier, start), 2);
    copy_bytes(copier, 2);
}

static void move_variable(Copier *copier)
{
    move_range(copier);
    copy_bytes(copier, 4);
}

static void move_type_annotation(Copier *copier)
{
    uint32_t target = copy_number(copier, 1);
    if (target < TARGET_CATCH)
        copy_list(copier, move_range);
    else if (target == TARGET_CATCH)
        buffer_add(copier->out, take_be(&copier->in, 2) + copier->code->plan.guard_count, 2);
    else
        buffer_add(copier->out, place_from(copier, take_be(&copier->in, 2))->instruction, 2);
    copy_bytes(copier, target >= TARGET_FIRST_WITH_ARGUMENT);
    copy_bytes(copier, 2 * (size_t)copy_number(copier, 1)); /* the path */
    ByteCursor rest = copier->in;
    class_file_take_annotation(&rest);
    if (bytes_require(&copier->in, !rest.malformed))
        copy_bytes(copier, (size_t)(rest.next - copier->in.next));
}

static void move_table(ProbedCode *code, ByteCursor name, ByteCursor body)
{
    Copier copier = {.in = body, .out = &code->draft->out, .code = code};
    if (bytes_equal(name, "LineNumberTable"))
        copy_list(&copier, move_line);
    else if (bytes_equal(name, "LocalVariableTable") || bytes_equal(name, "LocalVariableTypeTable"))
        copy_list(&copier, move_variable);
    else if (bytes_equal(name, "RuntimeVisibleTypeAnnotations") ||
             bytes_equal(name, "RuntimeInvisibleTypeAnnotations"))
        copy_list(&copier, move_type_annotation);
    copy_bytes(&copier, bytes_left(copier.in));
    if (copier.in.malformed)
        code->outcome = CODE_MALFORMED;
}

static void move_items(ProbedCode *code, FrameItems *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i].tag == ITEM_UNINITIALIZED)
            list->items[i].operand = probed_code_place(code, list->items[i].operand)->instruction;
    }
}

static void add_key(const ProbedCode *code, StackFrame *frame)
{
    if (code->plan.probes & PROBES_TIME) {
        frame_pad_locals(frame, code->key_local);
        frame_add(frame, &frame->locals, (FrameItem){.tag = ITEM_LONG});
    }
}

static void put_frame_with_throwable(FrameWriter *writer, StackFrame *frame, uint32_t offset)
{
    frame->offset = offset;
    frame->stack.count = 0;
    frame_add(frame, &frame->stack,
              (FrameItem){.tag = ITEM_OBJECT,
                          .class_name = bytes_of(throwable_name, sizeof throwable_name - 1)});
    frame_writer_add(writer, frame);
}

/* `frame` is the handler's. One more is for its guard, and one for where both go on. */
static void put_guard_frames(ProbedCode *code, FrameWriter *writer, StackFrame *frame,
                             const Place *place)
{
    if (frame->stack.count != 1) {
        code->outcome = CODE_MALFORMED;
        return;
    }
    frame_pad_locals(frame, code->exception_local);
    frame_add(frame, &frame->locals, frame->stack.items[0]);
    put_frame_with_throwable(writer, frame, place->guard);
    frame->offset++;
    frame->stack.count = 0;
    frame_writer_add(writer, frame);
}

static void put_catch_frame(const ProbedCode *code, FrameWriter *writer, StackFrame *frame,
                            uint32_t offset)
{
    if (offset == NO_OFFSET)
        return;
    frame->locals.count = 0;
    if (offset == code->early_catch)
        frame_add(frame, &frame->locals, (FrameItem){.tag = ITEM_UNINITIALIZED_THIS});
    add_key(code, frame);
    put_frame_with_throwable(writer, frame, offset);
}

static void move_stack_map(ProbedCode *code)
{
    const MethodPlan *plan = &code->plan;
    Buffer *out = &code->draft->out;
    size_t count_offset = out->size;
    buffer_add(out, 0, 2);
    FrameReader reader = frame_reader_start(plan->file, plan->method, plan->stack_map);
    FrameWriter writer = frame_writer_start(plan->file, plan->method, out, &code->draft->pool);
    StackFrame frame = {0};
    while (code->outcome == CODE_WRITTEN && !out->has_failed && frame_reader_next(&reader)) {
        const Place *place = probed_code_place(code, reader.frame.offset);
        frame_copy(&frame, &reader.frame);
        frame.offset = place->start;
        move_items(code, &frame.locals);
        move_items(code, &frame.stack);
        add_key(code, &frame);
        frame_writer_add(&writer, &frame);
        if (place->marks & PLACE_HAS_GUARD)
            put_guard_frames(code, &writer, &frame, place);
    }
    put_catch_frame(code, &writer, &frame, code->early_catch);
    put_catch_frame(code, &writer, &frame, code->late_catch);
    buffer_set(out, count_offset, writer.count, 2);
    if (reader.in.malformed)
        code->outcome = CODE_MALFORMED;
    frame_clear(&frame);
    frame_clear(&writer.frame);
    frame_clear(&reader.frame);
}

static void put_attribute(ProbedCode *code, uint32_t name_constant, ByteCursor name,
                          ByteCursor body)
{
    Buffer *out = &code->draft->out;
    buffer_add(out, name_constant, 2);
    buffer_add(out, 0, 4);
    size_t start = out->size;
    if (bytes_equal(name, "StackMapTable"))
        move_stack_map(code);
    else
        move_table(code, name, body);
    buffer_set(out, start - 4, out->size - start, 4);
}

void code_attributes_write(ProbedCode *code)
{
    static const char stack_map_name[] = "StackMapTable";
    const MethodPlan *plan = &code->plan;
    bool adds_stack_map = (plan->probes & PROBES_TIME) && !plan->stack_map.next &&
                          plan->file->version >= FIRST_VERSION_WITH_STACK_MAPS;
    ByteCursor in = plan->attributes;
    uint32_t count = take_be(&in, 2);
    buffer_add(&code->draft->out, count + adds_stack_map, 2);
    for (; count > 0; count--) {
        uint32_t name = take_be(&in, 2);
        put_attribute(code, name, class_file_text(plan->file, name),
                      take_bytes(&in, take_be(&in, 4)));
    }
    if (adds_stack_map)
        put_attribute(code, constants_add_text(&code->draft->pool, stack_map_name),
                      bytes_of(stack_map_name, sizeof stack_map_name - 1), (ByteCursor){0});
}
