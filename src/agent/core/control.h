/* Serves `jitwick ctl` on a thread of its own. See format/handover/control.h. */
#pragma once

/* The runtime's part. They run on the control thread. */
typedef struct {
    void (*follow_pause)(void);
    /* A text is the reason for a failure. */
    const char *(*take_snapshot)(void);
    /* These may be NULL. */
    void (*flush)(void);
    const char *(*mark_startup)(void);
    const char *(*detach)(void);
} ControlHooks;

/* `trace` is what to tell the user to report on. Returns the reason for a failure. */
const char *control_start(const ControlHooks *hooks, const char *trace);
void control_stop(void);
