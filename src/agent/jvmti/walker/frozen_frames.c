#include "agent/jvmti/walker/frozen_frames.h"

#include "agent/jvmti/hotspot/continuations.h"
#include "agent/jvmti/walker/java_frames.h"

enum {
    /* HotSpot's ContinuationEntry, at the sp of Continuation.enterSpecial, is not in its tables. */
    SLOT_OUTER_ENTRY = 1,
    SLOT_CONTINUATION = 2,
    MOST_CHUNKS = 4096,
    LINK_SIZE = 2 * WORD, /* a return address and a saved rbp */
};

/* The barrier starts with `mov rsp, [r15 + offset]`: the thread's innermost ContinuationEntry. */
static const uint8_t load_entry[] = {0x49, 0x8b, 0xa7};

bool frozen_frames_are_behind(uintptr_t pc)
{
    uint8_t code[sizeof load_entry];
    peek(code, pc, sizeof code);
    return memcmp(code, load_entry, sizeof code) == 0;
}

/* In a chunk, a frame's pointers to the stack are distances in words. */
static uintptr_t follow(uintptr_t base, intptr_t slot)
{
    return base + peek_word(base + (uintptr_t)slot * WORD) * WORD;
}

static bool walk_chunk(Walk *walk, const StackChunk *chunk)
{
    /* `top` has the return address below it. It is `sp`, unless a callee made room in between. */
    for (uintptr_t top = chunk->sp, sp = top; top + LINK_SIZE < chunk->end;) {
        uintptr_t pc = peek_word(top - WORD);
        uintptr_t last_top = top;
        Blob blob = code_find(pc);
        if (blob.kind == BLOB_INTERPRETER) {
            uintptr_t fp = follow(top - LINK_SIZE, 0);
            if (fp >= chunk->end || !java_frames_add_interpreted(walk, fp, 0))
                return false;
            if (follow(fp, java_frames_slot_of_locals()) + WORD >= chunk->end)
                return true;
            sp = follow(fp, SLOT_CALLERS_SP);
            top = fp + LINK_SIZE;
        } else if (blob.kind != BLOB_NONE) {
            java_frames_add_blob(walk, &blob,
                                 blob.kind == BLOB_COMPILED ? blob_original_pc(&blob, pc, sp) : pc);
            top = sp += blob.frame_size;
        }
        if (top <= last_top || walk_is_full(walk))
            return walk_is_full(walk);
    }
    return true;
}

static uintptr_t entry_above(const Walk *walk, const Frame *barrier)
{
    uintptr_t offset = (uintptr_t)peek_int(barrier->pc + sizeof load_entry);
    uintptr_t entry = peek_word(walk->thread + offset);
    for (uintptr_t inner = 0; entry > inner && entry < barrier->sp;) {
        inner = entry;
        entry = walk_slot(walk, entry, SLOT_OUTER_ENTRY);
    }
    return entry;
}

bool frozen_frames_walk(Walk *walk, Frame *frame)
{
    uintptr_t entry = entry_above(walk, frame);
    Blob enter = continuation_entry_code();
    if (enter.kind != BLOB_WRAPPER || !walk_is_on_stack(walk, entry))
        return false;
    size_t count = walk->count;
    uintptr_t next = continuation_last_chunk(walk_slot(walk, entry, SLOT_CONTINUATION));
    for (unsigned left = MOST_CHUNKS; next && !walk_is_full(walk); left--) {
        StackChunk chunk;
        if (left == 0 || !continuation_read_chunk(next, &chunk) || !walk_chunk(walk, &chunk))
            return false;
        next = chunk.parent;
    }
    /* With none, the collector has just moved the chunks, or the frames are on their way. */
    if (walk->count == count && !walk_is_full(walk))
        return false;
    /* At the end of a yield, the frames on the stack have been frozen too, but for the innermost.
     */
    if (count > 1 && walk->count > count && continuation_yields_in(walk->frames[count].method)) {
        memmove(walk->frames + 1, walk->frames + count, (walk->count - count) * sizeof(JavaFrame));
        walk->count -= count - 1;
    }
    java_frames_add_blob(walk, &enter, enter.code);
    *frame = walk_frame_above(walk, entry + enter.frame_size);
    return true;
}
