/* Decides where in a method the probes go. A probe is a call of the counter class. */
#pragma once

#include "agent/jvmti/classes/class_file.h"

#define NO_OFFSET UINT32_MAX

enum {
    HANDLER_SIZE = 8
};

typedef enum {
    PLACE_IS_INSTRUCTION = 1 << 0,
    /* These two are for the start of a handler. */
    PLACE_SETTLES = 1 << 1,        /* it closes the frames that the exception left open */
    PLACE_CATCHES_ERRORS = 1 << 2, /* it may get an error that the VM raised unseen */
    PLACE_HAS_GUARD = PLACE_SETTLES | PLACE_CATCHES_ERRORS,
    PLACE_ENDS_FINALLY = 1 << 3, /* an athrow that only lets an exception go on */
} PlaceMarks;

/* One offset of the original code. The three numbers are offsets in the new code. */
typedef struct {
    unsigned marks;
    uint32_t start;       /* of the probes before the instruction, where jumps now lead */
    uint32_t guard;       /* with PLACE_HAS_GUARD, the handler that covers those probes */
    uint32_t instruction; /* of the instruction itself */
} Place;

typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t target;
    uint32_t type; /* 0 catches everything */
} Handler;

/* The verifier lets no handler cover a constructor's call of super() or this(), and wants different
 * handlers before it and after it. All offsets are 0 or NO_OFFSET in other methods. */
typedef struct {
    uint32_t early_end;   /* `this` is sure to be uninitialised, and in local 0, before here */
    uint32_t late_start;  /* it is sure to be initialised from here on */
    uint32_t call;        /* NO_OFFSET unless that call is known, and can throw */
    uint32_t callee_mark; /* the `mark` of the constructor that it calls */
    uint32_t mark;        /* tells this constructor from others; 0 in any other method */
} Construction;

typedef struct {
    const ClassFile *file;
    const ClassMethod *method;
    unsigned probes; /* the method's, less those that it has no use for */
    uint32_t size;   /* of the original code */
    uint32_t max_stack;
    uint32_t max_locals;
    ByteCursor handlers;
    ByteCursor attributes; /* from their count on */
    ByteCursor stack_map;  /* empty if it has none */
    Place *places;         /* for each offset and for the end; for free() */
    uint32_t guard_count;
    Construction construction;
} MethodPlan;

/* False if the method is malformed, or memory is short. */
bool method_plan_make(MethodPlan *plan, const ClassFile *file, const ClassMethod *method);

static inline Handler take_handler(ByteCursor *in)
{
    Handler handler = {.start = take_be(in, 2)};
    handler.end = take_be(in, 2);
    handler.target = take_be(in, 2);
    handler.type = take_be(in, 2);
    return handler;
}
