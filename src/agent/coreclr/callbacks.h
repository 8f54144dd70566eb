/* Passes the runtime's callbacks on to every part of the agent that listens for them. */
#pragma once

#include "agent/coreclr/clr.h"

/* Slots of ICorProfilerCallback11, each with the parameters that a listener gets. To listen for
 * another, add it here; any slot with up to five parameters works. */
typedef enum {
    ON_INITIALIZE = 3,
    ON_SHUTDOWN = 4,
    ON_MODULE_LOADING = 13,         /* ClrModule */
    ON_MODULE_LOADED = 14,          /* ClrModule, HResult */
    ON_MODULE_UNLOADING = 15,       /* ClrModule */
    ON_MODULE_UNLOADED = 16,        /* ClrModule */
    ON_CLASS_LOADED = 19,           /* ClrClass, HResult */
    ON_COMPILE_START = 23,          /* ClrFunction */
    ON_COMPILE_END = 24,            /* ClrFunction, HResult */
    ON_PRECOMPILED_SEARCH = 25,     /* ClrFunction, ComBool *may_use */
    ON_PRECOMPILED_SEARCH_END = 26, /* ClrFunction, int is_missing */
    ON_INLINING = 28,               /* ClrFunction caller, ClrFunction, ComBool *may_inline */
    ON_THREAD_END = 30,             /* ClrThread */
    ON_THREAD_START = 31,           /* ClrThread, uint32_t id */
    ON_SUSPENDING = 42,             /* int reason */
    ON_SUSPENSION_ABORTED = 44,     /* */
    ON_RESUMING = 45,               /* */
    ON_RESUMED = 46,                /* */
    ON_ALLOCATION = 50,             /* ClrObject, ClrClass */
    ON_LIVE_OBJECT = 52,            /* ClrObject */
    ON_THROW = 54,                  /* ClrObject */
    ON_UNWINDING_FRAME = 62,        /* ClrFunction */
    ON_FRAME_UNWOUND = 63,          /* */
    ON_CATCH = 66,                  /* ClrFunction, ClrObject */
    ON_THREAD_NAME = 72,            /* ClrThread, uint32_t length, const ComChar * */
    ON_COLLECTION_START = 73,       /* int generations, const ComBool *is_collected */
    ON_COLLECTION_END = 75,         /* */
    ON_ROOTS = 77, /* uint32_t count, const ClrObject *, const int *kinds, const int *flags */
    ON_INITIALIZE_FOR_ATTACH = 80,
    ON_ATTACH_COMPLETE = 81,
    ON_RECOMPILE_START = 83,         /* ClrFunction */
    ON_REJIT_BODY_WANTED = 84,       /* ClrModule, uint32_t token, ComObject *control */
    ON_RECOMPILE_END = 85,           /* ClrFunction */
    ON_REJIT_FAILURE = 86,           /* ClrModule, uint32_t token */
    ON_WEAK_TABLE_ENTRIES = 89,      /* uint32_t count, const ClrObject *keys, const ClrObject * */
    ON_DYNAMIC_COMPILE_START = 92,   /* ClrFunction */
    ON_DYNAMIC_COMPILE_END = 93,     /* ClrFunction, HResult */
    ON_DYNAMIC_METHOD_UNLOADED = 94, /* ClrFunction */
    ON_EVENT = 95,
    ON_ASKING_IF_NOTIFIED_ONLY = 97,
    CALLBACK_SLOT_COUNT,
} CallbackSlot;

/* A list of them ends with {0}. */
typedef struct {
    CallbackSlot slot;
    ComFunction function;
} Listener;

/* `function` returns void, and takes the slot's parameters or the first few of them. */
#define LISTEN(slot, function)        \
    {                                 \
        slot, (ComFunction)(function) \
    }

/* Puts a function that calls the listeners in each slot that is still empty. */
void callbacks_fill(ComFunction table[CALLBACK_SLOT_COUNT]);
/* Before callbacks_open. */
void callbacks_add(const Listener *listeners);
void callbacks_open(void);
/* After an attach: waits for the listeners that are running, and forgets them all. */
void callbacks_close(void);

/* Around work of a recording that starts elsewhere, as in a signal handler, so that a detach waits
 * for it. Without an attach they write nothing. */
bool callbacks_enter(void);
void callbacks_leave(void);
