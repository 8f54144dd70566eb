/* What the recorder's own records say of a trace that is one part of a series. */
#pragma once

#include "format/trace/records.h"
#include "model/profile.h"

typedef struct {
    guint number; /* 0 if the trace is no part */
    guint64 start_ns;
    gint64 start_unix_ns;
    guint64 cut_ns;  /* 0 unless another part follows */
    GArray *goes_on; /* guint64: the processes that were alive at the cut */
} TracePart;

void trace_part_clear(TracePart *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TracePart, trace_part_clear)

/* False if the tag is not about parts. */
gboolean trace_part_learn(TracePart *part, guint64 tag, RecordCursor *fields);
gboolean trace_part_cuts(const TracePart *part, guint64 process);
/* These give what an earlier part has added to the profile, or else add it. `key` is that of the
 * process in the trace, or 0 if the trace is no part. */
Process *trace_part_process(Profile *profile, guint64 key);
ThreadId trace_part_thread(Profile *profile, guint64 key, const Process *process, guint64 number);
/* One note covers all the parts of a report. */
void trace_part_remark(const TracePart *part, Profile *profile);
