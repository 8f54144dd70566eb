#include "agent/jvmti/walker/callers.h"

#include "agent/core/unwind/unwind.h"
#include "agent/jvmti/hotspot/layout.h"
#include "agent/jvmti/walker/frozen_frames.h"
#include "agent/jvmti/walker/java_frames.h"

enum {
    /* In the call stub's frame: its JavaCallWrapper, which starts with the thread. */
    SLOT_CALL_WRAPPER = -6,
    CALL_RELATIVE = 0xe8,
};

typedef enum {
    STEP_FAILED,
    STEP_MADE,
    STEP_AT_END,
} Step;

typedef struct {
    Walk *walk;
    Frame frame;
} Start;

Frame callers_frame_of_anchor(const Walk *walk, uintptr_t anchor)
{
    Frame frame = {.pc = peek_word(anchor + layout.anchor.pc.offset),
                   .sp = peek_word(anchor + layout.anchor.sp.offset),
                   .fp = peek_word(anchor + layout.anchor.fp.offset)};
    /* The VM fills it in only when it needs it. */
    if (!frame.pc)
        frame.pc = walk_slot(walk, frame.sp, -1);
    return frame;
}

uintptr_t callers_target_of_call(uintptr_t pc)
{
    uintptr_t distance = pc - sizeof(int32_t);
    bool is_direct = code_contains(pc) && code_contains(distance - 1) &&
                     peek_byte(distance - 1) == CALL_RELATIVE;
    return is_direct ? pc + (uintptr_t)peek_int(distance) : 0;
}

static Step leave_interpreted(Walk *walk, Frame *frame)
{
    uintptr_t fp = frame->fp;
    if (fp < frame->sp || !walk_is_on_stack(walk, fp) || !java_frames_add_interpreted(walk, fp, 0))
        return STEP_FAILED;
    *frame = (Frame){.pc = walk_slot(walk, fp, SLOT_RETURN),
                     .sp = walk_slot(walk, fp, SLOT_CALLERS_SP),
                     .fp = walk_slot(walk, fp, SLOT_CALLERS_FP)};
    return STEP_MADE;
}

/* C++ called Java here. If Java had called that C++, the wrapper has kept the anchor. */
static Step leave_call_stub(Walk *walk, Frame *frame)
{
    uintptr_t wrapper = walk_slot(walk, frame->fp, SLOT_CALL_WRAPPER);
    if (frame->fp < frame->sp || wrapper <= frame->fp ||
        walk_slot(walk, wrapper, 0) != walk->thread)
        return STEP_FAILED;
    *frame = callers_frame_of_anchor(walk, wrapper + layout.call_stub.anchor.offset);
    return frame->sp ? STEP_MADE : STEP_AT_END;
}

/* A foreign function called Java here. Not every version says where it keeps the anchor, so the way
 * leads through that function's own frames. */
static Step leave_upcall(const Walk *walk, Frame *frame)
{
    if (frame->fp < frame->sp)
        return STEP_FAILED;
    Frame caller = walk_frame_above(walk, frame->fp + 2 * WORD);
    NativeFrame native = {.pc = caller.pc, .sp = caller.sp, .fp = caller.fp};
    while (!code_contains(native.pc)) {
        UnwindStep step = unwind_step(&native, walk->stack);
        if (step >= UNWIND_AT_END)
            return step == UNWIND_AT_END ? STEP_AT_END : STEP_FAILED;
    }
    *frame = (Frame){.pc = native.pc, .sp = native.sp, .fp = native.fp};
    return STEP_MADE;
}

static Step leave_stub(Walk *walk, const Blob *blob, Frame *frame)
{
    if (frozen_frames_are_behind(frame->pc))
        return frozen_frames_walk(walk, frame) ? STEP_MADE : STEP_FAILED;
    if (blob_name_starts_with(blob, "upcall_stub") || blob_name_starts_with(blob, "UpcallStub"))
        return leave_upcall(walk, frame);
    if (!blob->frame_size)
        return STEP_FAILED;
    *frame = walk_frame_above(walk, frame->sp + blob->frame_size);
    return STEP_MADE;
}

static Step leave(Walk *walk, Frame *frame)
{
    if (frame->pc == code_call_stub_return())
        return leave_call_stub(walk, frame);
    Blob blob = code_find(frame->pc);
    if (blob.kind == BLOB_INTERPRETER)
        return leave_interpreted(walk, frame);
    if (blob.kind == BLOB_STUB)
        return leave_stub(walk, &blob, frame);
    if (blob.kind == BLOB_NONE || !blob.frame_size)
        return STEP_FAILED;
    uintptr_t pc = frame->pc;
    java_frames_add_blob(walk, &blob,
                         blob.kind == BLOB_COMPILED ? blob_original_pc(&blob, pc, frame->sp) : pc);
    *frame = walk_frame_above(walk, frame->sp + blob.frame_size);
    return STEP_MADE;
}

static bool walk_to_end(void *data)
{
    Walk *walk = ((Start *)data)->walk;
    Frame frame = ((Start *)data)->frame;
    /* Each frame is above the last, so the walk ends. */
    for (uintptr_t last_sp = 0; !walk_is_full(walk);) {
        if (frame.sp <= last_sp || !walk_is_on_stack(walk, frame.sp))
            return false;
        last_sp = frame.sp;
        Step step = leave(walk, &frame);
        if (step != STEP_MADE)
            return step == STEP_AT_END;
    }
    return true;
}

bool callers_walk(Walk *walk, Frame frame)
{
    if (!code_contains(frame.pc) || !walk_is_on_stack(walk, frame.sp) || walk->guesses_left == 0)
        return false;
    walk->guesses_left--;
    size_t count = walk->count;
    bool is_sound = peek_try(walk_to_end, &(Start){.walk = walk, .frame = frame}, NULL);
    if (!is_sound)
        walk->count = count;
    return is_sound;
}
