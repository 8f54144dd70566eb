/* Perf events that signal one thread whenever it has used so much CPU time.
 *
 * They fire only while the thread is in user mode. That is all that an ordinary user may ask for,
 * and a signal that was raised in the kernel would make a system call fail with EINTR.
 *
 * An event is kept alive by a mapped page, and not by its descriptor, which is closed at once. So
 * events use up none of the program's descriptors, outlive a program that closes them all, and pass
 * neither to a child nor through exec. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct PerfEvent PerfEvent;

/* Finds out whether events can be opened. That can take tens of milliseconds, as the kernel turns
 * its hooks on, so it is for a helper thread. */
bool perf_events_prepare(void);
/* Why an event was last refused, or NULL. */
const char *perf_events_refusal(void);

/* The rest are safe in a signal handler. NULL if the event is refused. */
PerfEvent *perf_event_open_once(pid_t thread, int signal, uint64_t after_ns);
PerfEvent *perf_event_open_periodic(pid_t thread, int signal, uint64_t interval_ns);
void perf_event_close(PerfEvent *event);
/* For a thread that gives up its event. The text must be static. */
void perf_events_note_refusal(const char *reason);
