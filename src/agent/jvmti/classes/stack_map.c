#include "agent/jvmti/classes/stack_map.h"

#include <stdlib.h>

enum {
    /* Kinds of frame. Below FRAME_RESERVED, the kind also holds the distance from the last. */
    FRAME_ONE_ITEM = 64,
    FRAME_RESERVED = 128,
    FRAME_ONE_ITEM_WIDE = 247,
    FRAME_SAME_WIDE = 251, /* the three below drop locals, and the three above add some */
    FRAME_FULL = 255,
    MOST_CHANGED_LOCALS = 3,
    MOST_LOCALS = 65535,
};

void frame_add(StackFrame *frame, FrameItems *list, FrameItem item)
{
    if (list->count == list->capacity) {
        uint32_t capacity = 2 * list->capacity + 16;
        FrameItem *items = realloc(list->items, capacity * sizeof item);
        if (!items) {
            frame->has_failed = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = item;
}

void frame_copy(StackFrame *to, const StackFrame *from)
{
    to->offset = from->offset;
    to->has_failed |= from->has_failed;
    to->locals.count = to->stack.count = 0;
    for (uint32_t i = 0; i < from->locals.count; i++)
        frame_add(to, &to->locals, from->locals.items[i]);
    for (uint32_t i = 0; i < from->stack.count; i++)
        frame_add(to, &to->stack, from->stack.items[i]);
}

void frame_pad_locals(StackFrame *frame, uint32_t slots)
{
    uint32_t used = 0;
    for (uint32_t i = 0; i < frame->locals.count; i++) {
        uint32_t tag = frame->locals.items[i].tag;
        used += tag == ITEM_LONG || tag == ITEM_DOUBLE ? 2 : 1;
    }
    for (; used < slots; used++)
        frame_add(frame, &frame->locals, (FrameItem){.tag = ITEM_TOP});
}

void frame_clear(StackFrame *frame)
{
    free(frame->locals.items);
    free(frame->stack.items);
}

static FrameItem take_parameter(ByteCursor *descriptor)
{
    const uint8_t *start = descriptor->next;
    uint8_t kind = take_byte(descriptor);
    bool is_array = kind == '[';
    while (kind == '[')
        kind = take_byte(descriptor);
    while (kind == 'L' && bytes_left(*descriptor) > 0 && take_byte(descriptor) != ';')
        continue;
    ByteCursor type = bytes_of(start, (size_t)(descriptor->next - start));
    if (is_array)
        return (FrameItem){.tag = ITEM_OBJECT, .class_name = type};
    if (kind == 'L')
        return (FrameItem){.tag = ITEM_OBJECT,
                           .class_name = bytes_part(type, 1, bytes_left(type) - 2)};
    return (FrameItem){.tag = kind == 'J'   ? ITEM_LONG
                              : kind == 'D' ? ITEM_DOUBLE
                              : kind == 'F' ? ITEM_FLOAT
                                            : ITEM_INTEGER};
}

static StackFrame first_frame(const ClassFile *file, const ClassMethod *method)
{
    StackFrame frame = {0};
    if (bytes_equal(method->name, "<init>"))
        frame_add(&frame, &frame.locals, (FrameItem){.tag = ITEM_UNINITIALIZED_THIS});
    else if (!(method->access & ACCESS_STATIC) && !bytes_equal(method->name, "<clinit>"))
        frame_add(&frame, &frame.locals, (FrameItem){.tag = ITEM_OBJECT, .operand = file->self});
    for (ByteCursor rest = bytes_from(method->descriptor, 1);
         bytes_left(rest) > 0 && *rest.next != ')';)
        frame_add(&frame, &frame.locals, take_parameter(&rest));
    return frame;
}

FrameReader frame_reader_start(const ClassFile *file, const ClassMethod *method, ByteCursor table)
{
    FrameReader reader = {.frame = first_frame(file, method), .in = table};
    reader.count = bytes_left(table) ? take_be(&reader.in, 2) : 0;
    return reader;
}

static bool has_operand(uint32_t tag)
{
    return tag == ITEM_OBJECT || tag == ITEM_UNINITIALIZED;
}

static void take_items(FrameReader *reader, FrameItems *list, uint32_t count)
{
    for (; count > 0 && !reader->in.malformed; count--) {
        FrameItem item = {.tag = take_byte(&reader->in)};
        item.operand = has_operand(item.tag) ? take_be(&reader->in, 2) : 0;
        frame_add(&reader->frame, list, item);
        bytes_require(&reader->in, item.tag <= ITEM_UNINITIALIZED && list->count <= MOST_LOCALS);
    }
}

bool frame_reader_next(FrameReader *reader)
{
    if (reader->taken == reader->count)
        return false;
    ByteCursor *in = &reader->in;
    StackFrame *frame = &reader->frame;
    uint32_t kind = take_byte(in);
    bool is_short = kind < FRAME_RESERVED;
    bytes_require(in, is_short || kind >= FRAME_ONE_ITEM_WIDE);
    frame->offset += (is_short ? kind % FRAME_ONE_ITEM : take_be(in, 2)) + (reader->taken++ > 0);
    frame->stack.count = 0;
    if (kind == FRAME_FULL) {
        frame->locals.count = 0;
        take_items(reader, &frame->locals, take_be(in, 2));
        take_items(reader, &frame->stack, take_be(in, 2));
    } else if (kind >= FRAME_SAME_WIDE) {
        take_items(reader, &frame->locals, kind - FRAME_SAME_WIDE);
    } else if (kind > FRAME_ONE_ITEM_WIDE) {
        if (bytes_require(in, FRAME_SAME_WIDE - kind <= frame->locals.count))
            frame->locals.count -= FRAME_SAME_WIDE - kind;
    } else if (kind >= FRAME_ONE_ITEM) {
        take_items(reader, &frame->stack, 1);
    }
    return bytes_require(in, !frame->has_failed) && !in->malformed;
}

FrameWriter frame_writer_start(const ClassFile *file, const ClassMethod *method, Buffer *out,
                               Constants *pool)
{
    return (FrameWriter){.frame = first_frame(file, method), .out = out, .pool = pool};
}

static void put_items(FrameWriter *writer, const FrameItems *list, uint32_t first)
{
    for (uint32_t i = first; i < list->count; i++) {
        const FrameItem *item = &list->items[i];
        buffer_add(writer->out, item->tag, 1);
        if (item->class_name.next)
            buffer_add(writer->out, constants_add_class(writer->pool, item->class_name), 2);
        else if (has_operand(item->tag))
            buffer_add(writer->out, item->operand, 2);
    }
}

static bool one_starts_the_other(const FrameItems *a, const FrameItems *b)
{
    for (uint32_t i = 0; i < a->count && i < b->count; i++) {
        if (a->items[i].tag != b->items[i].tag || a->items[i].operand != b->items[i].operand ||
            a->items[i].class_name.next != b->items[i].class_name.next)
            return false;
    }
    return true;
}

void frame_writer_add(FrameWriter *writer, const StackFrame *frame)
{
    const StackFrame *last = &writer->frame;
    uint32_t distance = frame->offset - last->offset - (writer->count++ > 0);
    int more = (int)frame->locals.count - (int)last->locals.count;
    bool is_related = one_starts_the_other(&frame->locals, &last->locals);
    if (is_related && more == 0 && frame->stack.count <= 1) {
        bool has_item = frame->stack.count == 1;
        if (distance < FRAME_ONE_ITEM) {
            buffer_add(writer->out, (has_item ? FRAME_ONE_ITEM : 0) + distance, 1);
        } else {
            buffer_add(writer->out, has_item ? FRAME_ONE_ITEM_WIDE : FRAME_SAME_WIDE, 1);
            buffer_add(writer->out, distance, 2);
        }
    } else if (is_related && abs(more) <= MOST_CHANGED_LOCALS && frame->stack.count == 0) {
        buffer_add(writer->out, (uint32_t)(FRAME_SAME_WIDE + more), 1);
        buffer_add(writer->out, distance, 2);
        put_items(writer, &frame->locals, last->locals.count);
    } else {
        buffer_add(writer->out, FRAME_FULL, 1);
        buffer_add(writer->out, distance, 2);
        buffer_add(writer->out, frame->locals.count, 2);
        put_items(writer, &frame->locals, 0);
        buffer_add(writer->out, frame->stack.count, 2);
    }
    put_items(writer, &frame->stack, 0);
    frame_copy(&writer->frame, frame);
    writer->out->has_failed |= writer->frame.has_failed;
}
