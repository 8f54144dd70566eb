#include "agent/coreclr/callbacks.h"

#include <stdatomic.h>
#include <time.h>

enum {
    MOST_LISTENERS = 8
};

/* Every parameter is a number or a pointer, and the first five come in registers. So one type of
 * function can pass on any callback, and a listener ignores the registers that it has no use for.
 */
typedef void (*AnyListener)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static AnyListener listeners_of[CALLBACK_SLOT_COUNT][MOST_LISTENERS + 1];
static atomic_bool is_open;
static atomic_uint running;

bool callbacks_enter(void)
{
    if (!clr.is_attach)
        return is_open;
    running++;
    if (is_open)
        return true;
    running--;
    return false;
}

void callbacks_leave(void)
{
    if (clr.is_attach)
        running--;
}

/* Never a failure, which would make the runtime disregard what other profilers have answered. */
static HResult pass_on(const AnyListener *listener, uintptr_t a, uintptr_t b, uintptr_t c,
                       uintptr_t d, uintptr_t e)
{
    if (!*listener || !callbacks_enter())
        return COM_OK;
    for (; *listener; listener++)
        (*listener)(a, b, c, d, e);
    callbacks_leave();
    return COM_OK;
}

/* clang-format off */
#define TEN_SLOTS(DO, tens) \
    DO(tens##0) DO(tens##1) DO(tens##2) DO(tens##3) DO(tens##4) \
    DO(tens##5) DO(tens##6) DO(tens##7) DO(tens##8) DO(tens##9)
#define EVERY_SLOT(DO) \
    TEN_SLOTS(DO, ) TEN_SLOTS(DO, 1) TEN_SLOTS(DO, 2) TEN_SLOTS(DO, 3) TEN_SLOTS(DO, 4) \
    TEN_SLOTS(DO, 5) TEN_SLOTS(DO, 6) TEN_SLOTS(DO, 7) TEN_SLOTS(DO, 8) \
    DO(90) DO(91) DO(92) DO(93) DO(94) DO(95) DO(96) DO(97)

#define DEFINE_ENTRY(slot) \
    static HResult enter_##slot(ComObject *self, uintptr_t a, uintptr_t b, uintptr_t c, \
                                uintptr_t d, uintptr_t e) \
    { \
        (void)self; \
        return pass_on(listeners_of[slot], a, b, c, d, e); \
    }
#define LIST_ENTRY(slot) (ComFunction)enter_##slot,

EVERY_SLOT(DEFINE_ENTRY)
/* clang-format on */

void callbacks_fill(ComFunction table[CALLBACK_SLOT_COUNT])
{
    static const ComFunction entries[CALLBACK_SLOT_COUNT] = {EVERY_SLOT(LIST_ENTRY)};
    for (size_t slot = 0; slot < CALLBACK_SLOT_COUNT; slot++)
        table[slot] = table[slot] ? table[slot] : entries[slot];
}

void callbacks_add(const Listener *listeners)
{
    for (; listeners && listeners->function; listeners++) {
        AnyListener *list = listeners_of[listeners->slot];
        size_t count = 0;
        while (count < MOST_LISTENERS - 1 && list[count])
            count++;
        list[count] = (AnyListener)listeners->function;
    }
}

void callbacks_open(void)
{
    is_open = true;
}

void callbacks_close(void)
{
    is_open = false;
    while (running)
        nanosleep(&(struct timespec){0, 100000}, NULL);
    memset(listeners_of, 0, sizeof listeners_of);
}
