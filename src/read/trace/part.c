#include "read/trace/part.h"

#include "base/dense.h"

void trace_part_clear(TracePart *part)
{
    g_clear_pointer(&part->goes_on, g_array_unref);
}

gboolean trace_part_learn(TracePart *part, guint64 tag, RecordCursor *fields)
{
    if (tag == RECORD_PART) {
        part->number = (guint)record_number(fields);
        part->start_ns = record_number(fields);
        part->start_unix_ns = (gint64)(record_number(fields) & G_MAXINT64);
    } else if (tag == RECORD_PART_END) {
        trace_part_clear(part);
        part->cut_ns = record_number(fields);
        part->goes_on = dense_new(guint64);
        while (fields->next < fields->end)
            g_array_append_val(part->goes_on, (guint64){record_number(fields)});
    }
    return tag == RECORD_PART || tag == RECORD_PART_END;
}

gboolean trace_part_cuts(const TracePart *part, guint64 process)
{
    for (guint i = 0; part->cut_ns && i < part->goes_on->len; i++) {
        if (g_array_index(part->goes_on, guint64, i) == process)
            return TRUE;
    }
    return FALSE;
}

Process *trace_part_process(Profile *profile, guint64 key)
{
    Process *process = g_hash_table_lookup(profile->parts.processes, &key);
    if (process)
        return process;
    process = profile_add_process(profile);
    if (key)
        g_hash_table_insert(profile->parts.processes, g_memdup2(&key, sizeof key), process);
    return process;
}

ThreadId trace_part_thread(Profile *profile, guint64 key, const Process *process, guint64 number)
{
    /* The keys of processes are random, and so far apart. */
    guint64 thread_key = key + number;
    void *known;
    if (key && g_hash_table_lookup_extended(profile->parts.threads, &thread_key, NULL, &known) &&
        profile_thread(profile, GPOINTER_TO_UINT(known))->process == process)
        return GPOINTER_TO_UINT(known);
    ThreadId id = profile_add_thread(profile, process);
    if (key)
        g_hash_table_insert(profile->parts.threads, g_memdup2(&thread_key, sizeof thread_key),
                            GUINT_TO_POINTER(id));
    return id;
}

void trace_part_remark(const TracePart *part, Profile *profile)
{
    PartsRead *parts = &profile->parts;
    if (!part->number)
        return;
    parts->lowest = parts->count++ ? MIN(parts->lowest, part->number) : part->number;
    parts->highest = MAX(parts->highest, part->number);
    g_autofree char *text =
        parts->count == 1
            ? g_strdup_printf("This is part %u of a series.", part->number)
            : g_strdup_printf("These are %u parts of a series, from part %u to part %u.",
                              parts->count, parts->lowest, parts->highest);
    const char *old = parts->note;
    parts->note = symbols_text(profile->symbols, text, -1);
    for (guint i = 0; i < profile->remarks->len; i++) {
        Remark *remark = &g_array_index(profile->remarks, Remark, i);
        remark->text = remark->text == old ? parts->note : remark->text;
    }
    profile_remark(profile, REMARK_NOTE, TOPIC_ALL, "%s", text);
}
