/* The key of a timed frame. A rewritten method gets it when it enters, keeps it in a local, and
 * hands it back when it leaves. It is also the frame's entry on the thread's shadow stack (see
 * core/events/calls.h). No two open frames of a thread have the same key, and no key is used in two
 * recordings. So a leave that a stack overflow lost, or one from before a detach, does no harm.
 *
 *     bits 40 to 63  the depth        bits 14 to 37  the method's number in the trace
 *     bits 38, 39    flags            bits 0 to 13   a mark, on the shadow stack only
 *
 * No handler may cover a constructor's call of super(), so an exception can end that frame unseen.
 * For the length of the call, the frame has the *mark* of the constructor that it calls: a hash of
 * its class and parameters. If that one is timed, it closes both frames when it throws. Any other
 * method that enters on top of a marked frame first checks that the frame is still there. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t CallKey;

enum {
    KEY_NUMBER_SHIFT = 14,
    KEY_MARK_MASK = (1 << KEY_NUMBER_SHIFT) - 1,
    KEY_NUMBER_MASK = (1 << 24) - 1,
    /* No constructor has it. Under a thread's first frame, it asks for the callers to be found. */
    MARK_UNKNOWN_CALLERS = KEY_MARK_MASK,
};

/* It entered on top of a marked frame, and is not the constructor that the mark names. */
#define KEY_IS_CALLBACK (UINT64_C(1) << 38)
/* On the shadow stack only: the frames under it were running at the attach, and close with it. */
#define KEY_HAS_OLD_CALLERS (UINT64_C(1) << 39)
#define KEY_BELOW_DEPTH ((UINT64_C(1) << 40) - 1)
/* For a call that is not recorded. It matches no frame. */
#define NO_KEY UINT64_MAX

static inline CallKey key_above(CallKey parent, uint32_t number)
{
    return (parent | KEY_BELOW_DEPTH) + 1 + ((CallKey)number << KEY_NUMBER_SHIFT);
}

static inline uint32_t key_number(CallKey key)
{
    return key >> KEY_NUMBER_SHIFT & KEY_NUMBER_MASK;
}

static inline uint32_t key_mark(CallKey key)
{
    return key & KEY_MARK_MASK;
}

/* Whether a method with this mark, which is 0 but for a constructor, may enter with no check. */
static inline bool key_expects(CallKey parent, uint32_t mark)
{
    return key_mark(parent) == 0 || key_mark(parent) == mark;
}
