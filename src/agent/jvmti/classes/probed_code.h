/* Writes a method's instructions with the probes among them, and its table of handlers.
 *
 * A counted method only starts with hit(counter). A timed one becomes, in Java:
 *
 *     long key = enter(counter, mark);
 *     try {
 *         ...                      with leave(key) before each return,
 *                                  and settle(key, 0) at the start of each handler
 *     } catch (Throwable e) {
 *         leave(key);
 *         throw e;
 *     }
 *
 * A constructor has settle(key, mark) before super() and settle(key, 0) after it, and unwind(key)
 * in its catch; calls/frame_keys.h says why. Where throws are recorded, each has thrown(e) before
 * it. */
#pragma once

#include "agent/jvmti/classes/constants.h"
#include "agent/jvmti/classes/counter_class.h"
#include "agent/jvmti/classes/method_plan.h"

/* The class that is being written. */
typedef struct {
    Buffer out;
    Constants pool;
    uint32_t probe_constants[PROBE_COUNT]; /* 0 until one is used */
} ClassDraft;

typedef enum {
    CODE_WRITTEN,
    CODE_TOO_LARGE,
    CODE_MALFORMED,
} CodeOutcome;

typedef struct {
    MethodPlan plan;
    ClassDraft *draft;
    CodeOutcome outcome;
    uint32_t key_local;       /* in a timed method, the long that enter returned */
    uint32_t exception_local; /* keeps a caught exception during a handler's probes */
    uint32_t counter_constant;
    size_t code_start; /* in the draft */
    /* Where the added catches start in the new code, or NO_OFFSET; see Construction. */
    uint32_t early_catch;
    uint32_t late_catch;
} ProbedCode;

/* Writes a Code attribute from max_stack to the handlers, and fills in the plan's places. */
void probed_code_write(ProbedCode *code);
/* The place of an original offset. One that is inside an instruction makes the code malformed. */
const Place *probed_code_place(ProbedCode *code, int64_t offset);
