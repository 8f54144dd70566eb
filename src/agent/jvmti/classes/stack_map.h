/* Reads and writes a method's StackMapTable: the types that the verifier is to find in the locals
 * and on the stack wherever code can be jumped to (JVM specification, 4.7.4). The file gives each
 * frame as a change to the one before. Here each is whole. */
#pragma once

#include "agent/jvmti/classes/constants.h"

typedef enum {
    ITEM_TOP = 0, /* of no use */
    ITEM_INTEGER = 1,
    ITEM_FLOAT = 2,
    ITEM_DOUBLE = 3,
    ITEM_LONG = 4,
    ITEM_UNINITIALIZED_THIS = 6,
    ITEM_OBJECT = 7,        /* the operand is its class's constant */
    ITEM_UNINITIALIZED = 8, /* the operand is the offset of its `new` */
} ItemTag;

typedef struct {
    uint32_t tag;
    uint32_t operand;
    ByteCursor class_name; /* in place of the operand, where the class may have no constant */
} FrameItem;

typedef struct {
    FrameItem *items;
    uint32_t count;
    uint32_t capacity;
} FrameItems;

typedef struct {
    uint32_t offset;
    FrameItems locals;
    FrameItems stack;
    bool has_failed; /* for want of memory */
} StackFrame;

void frame_add(StackFrame *frame, FrameItems *list, FrameItem item);
void frame_copy(StackFrame *to, const StackFrame *from);
/* Adds unused locals until they take `slots` slots. A long or a double takes two. */
void frame_pad_locals(StackFrame *frame, uint32_t slots);
void frame_clear(StackFrame *frame);

/* A reader's and a writer's frame start as the method does, with its parameters. Both need
 * frame_clear. */
typedef struct {
    StackFrame frame;
    ByteCursor in;
    uint32_t count;
    uint32_t taken;
} FrameReader;

/* `table` is the attribute after its length, or empty. */
FrameReader frame_reader_start(const ClassFile *file, const ClassMethod *method, ByteCursor table);
/* False at the end, or if `in` is malformed. */
bool frame_reader_next(FrameReader *reader);

typedef struct {
    StackFrame frame; /* the last that was written */
    Buffer *out;
    Constants *pool;
    uint32_t count;
} FrameWriter;

FrameWriter frame_writer_start(const ClassFile *file, const ClassMethod *method, Buffer *out,
                               Constants *pool);
void frame_writer_add(FrameWriter *writer, const StackFrame *frame);
