/* What the first walk learns about each thread. The second walk needs it to judge a sample, since a
 * file does not give a thread's samples in order with its other events. */
#pragma once

#include "read/nettrace/events.h"

/* The runtime's flag on a sample. */
enum {
    SAMPLE_OUTSIDE = 1,
    SAMPLE_MANAGED = 2,
};

/* A stay is a period, at least this long, in which every sample finds a thread with the same stack.
 */
#define SHORTEST_STAY_NS G_GINT64_CONSTANT(500000000)

typedef struct ClrHistory ClrHistory;

ClrHistory *clr_history_new(void);
void clr_history_free(ClrHistory *history);
/* `time_ns` counts from the start of the recording, as in the questions below. */
void clr_history_learn(ClrHistory *history, const ClrEvent *event, gint64 time_ns);
/* After the last event of each stream. */
void clr_history_settle(ClrHistory *history);

gboolean clr_history_was_compiling(const ClrHistory *history, guint64 tid, gint64 time_ns);
gboolean clr_history_was_staying(const ClrHistory *history, guint64 tid, gint64 time_ns);
/* Whether most samples with this innermost address are of stays. */
gboolean clr_history_is_place_of_stays(const ClrHistory *history, guint64 address);
/* Whether it has stayed since its first sample, so that it may have blocked before the trace. */
gboolean clr_history_was_found_staying(const ClrHistory *history, guint64 tid, gint64 time_ns);
/* Whether threads were blocked on a lock for most of the time that they had such a stack. */
gboolean clr_history_is_contended(const ClrHistory *history, const ClrStack *stack);
gboolean clr_history_has_contention(const ClrHistory *history);
/* A round is one sample of every thread. Returns the mean time from one to the next, or 0 if there
 * are fewer than two. */
double clr_history_mean_round_ns(const ClrHistory *history);
/* Whether the flag tells managed code from the rest. In some releases it is always "outside". */
gboolean clr_history_trusts_flags(const ClrHistory *history);
