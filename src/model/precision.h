/* How the numbers of a profile were come by, which decides how far two runs differ by chance. */
#pragma once

#include <glib.h>

/* What made a sample due, and which threads it then counted. */
typedef enum {
    SAMPLED_BY_CPU_TIME = 1 << 0,
    SAMPLED_BY_WALL_CLOCK = 1 << 1,
    SAMPLED_BY_PROCESS_CPU_TIME = 1 << 2, /* every thread, whichever used the time */
    SAMPLED_BY_EVENTPIPE = 1 << 3,
    SAMPLED_BY_EVENTPIPE_WITH_WAITS = 1 << 4,
    SAMPLED_BY_JFR = 1 << 5, /* the wall clock, but only a few threads that run Java code */
    SAMPLED_BY_JFR_IN_NATIVE_CODE = 1 << 6,
    SAMPLED_BY_ANOTHER_EVENT = 1 << 7, /* such as cache misses */
} SampleClock;

typedef struct {
    unsigned sample_clocks; /* the SampleClock of each process */
    /* Of samples by CPU time. The kernel loses more of them on a busy machine. */
    gint64 samples_taken;
    gint64 samples_lost;
    /* How late EventPipe's rounds of samples came, on average, in the process where that is worst.
     * A round waits for each running thread to get a processor, so this shows a busy machine. */
    double sample_delay_ns;
    gboolean has_tiered_compiles; /* the runtime's own timing decides what is compiled again */
} Precision;
