#include "launch/recorder.h"

#include "launch/agent_options.h"
#include "launch/nettrace_drain.h"
#include "launch/old_trace.h"
#include "launch/spool_drain.h"
#include "model/error.h"
#include "model/folder.h"
#include "model/nettrace_spool.h"

#include <glib/gstdio.h>

/* A busy thread fills a chunk in a few milliseconds, and a spool holds dozens before it grows. */
enum {
    BUSY_WAIT_MS = 5,
    IDLE_WAIT_MS = 160,
};

struct Recorder {
    TraceWriter *writer;
    guint64 run;
    char *folder;
    OldTrace old;
    char *retired; /* the old trace, until the new one is known to be whole */
    GPtrArray *previous_spools;
    GHashTable *drains; /* path -> SpoolDrain */
    NettraceDrain *dotnet;
    guint processes;
    guint failed_processes; /* their agents made a spool and could not start it */
    guint wait_ms;
    gboolean has_failed;
    gboolean agent_gave_up;
    Series *series; /* NULL if there is one trace */
};

static GPtrArray *list_spools(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_suffix(name, TRACE_SPOOL_SUFFIX) ||
            nettrace_spool_parse(name, &(NettraceSpool){0}))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    return paths;
}

/* The spools in the folder that are not of this run belong to the trace that is replaced. */
static void drop_previous(Recorder *recorder)
{
    for (guint i = 0; i < recorder->previous_spools->len; i++)
        g_unlink(recorder->previous_spools->pdata[i]);
    g_ptr_array_set_size(recorder->previous_spools, 0);
    if (recorder->retired)
        old_trace_drop(recorder->retired);
    g_clear_pointer(&recorder->retired, g_free);
}

/* Leaves things as they were before the recorder was made. Returns whether there was a trace. */
static gboolean withdraw(Recorder *recorder)
{
    gboolean is_restored = old_trace_restore(&recorder->old);
    if (!is_restored)
        g_unlink(recorder_path(recorder));
    return is_restored;
}

Recorder *recorder_new(const char *path, Rotation rotation, GError **error)
{
    guint64 run = (guint64)g_random_int() << 32 | g_random_int() | 1;
    OldTrace old;
    TraceWriter *writer =
        old_trace_set_aside(&old, path, error) ? trace_writer_new(path, run, error) : NULL;
    if (!writer) {
        old_trace_restore(&old);
        return NULL;
    }
    g_autofree char *folder =
        g_strconcat(trace_writer_path(writer), TRACE_SPOOL_FOLDER_SUFFIX, NULL);
    g_autoptr(Recorder) recorder = g_new(Recorder, 1);
    /* Absolute, because the program may change its directory. */
    *recorder = (Recorder){writer,
                           run,
                           path_absolute(folder),
                           old,
                           .drains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                           (GDestroyNotify)spool_drain_free),
                           .dotnet = nettrace_drain_new(run),
                           .wait_ms = BUSY_WAIT_MS};
    recorder->previous_spools = list_spools(recorder->folder);
    if ((g_mkdir_with_parents(recorder->folder, 0777) != 0 && !fail_errno(error, folder)) ||
        (rotation.period_ns && !(recorder->series = series_new(rotation, writer, run, error)))) {
        withdraw(recorder);
        return NULL;
    }
    return g_steal_pointer(&recorder);
}

void recorder_free(Recorder *recorder)
{
    g_hash_table_unref(recorder->drains);
    nettrace_drain_free(recorder->dotnet);
    g_ptr_array_unref(recorder->previous_spools);
    trace_writer_free(recorder->writer);
    g_clear_pointer(&recorder->series, series_free);
    g_free(recorder->folder);
    g_free(recorder->retired);
    old_trace_restore(&recorder->old);
    g_free(recorder);
}

const char *recorder_path(const Recorder *recorder)
{
    return trace_writer_path(recorder->writer);
}

const char *recorder_folder(const Recorder *recorder)
{
    return recorder->folder;
}

guint64 recorder_run(const Recorder *recorder)
{
    return recorder->run;
}

void recorder_add_agent_options(const Recorder *recorder, GString *options)
{
    g_autofree char *run = g_strdup_printf("%" G_GINT64_MODIFIER "x", recorder->run);
    agent_options_add(options, "spool", recorder->folder);
    agent_options_add(options, "run", run);
}

static void find_new_spools(Recorder *recorder)
{
    g_autoptr(GPtrArray) paths = list_spools(recorder->folder);
    recorder->failed_processes = 0;
    for (guint i = 0; i < paths->len; i++) {
        if (g_hash_table_contains(recorder->drains, paths->pdata[i]) ||
            g_ptr_array_find_with_equal_func(recorder->previous_spools, paths->pdata[i],
                                             g_str_equal, NULL))
            continue;
        if (g_str_has_suffix(paths->pdata[i], NETTRACE_SUFFIX)) {
            recorder->processes += (guint)nettrace_drain_adopt(recorder->dotnet, paths->pdata[i]);
            continue;
        }
        SpoolDrain *drain =
            spool_drain_open(paths->pdata[i], recorder->run, recorder->series != NULL);
        if (drain)
            g_hash_table_insert(recorder->drains, g_strdup(paths->pdata[i]), drain);
        recorder->processes += drain != NULL;
        recorder->failed_processes += drain == NULL;
    }
    if (recorder->processes + recorder->failed_processes == 0)
        return;
    if (!recorder->retired)
        recorder->retired = old_trace_retire(&recorder->old);
    /* A series promises a bounded disk. */
    if (recorder->series)
        drop_previous(recorder);
}

static gboolean drain_spools(Recorder *recorder, guint64 *moved, GError **error)
{
    GHashTableIter drains;
    g_hash_table_iter_init(&drains, recorder->drains);
    for (void *path, *drain; g_hash_table_iter_next(&drains, &path, &drain);) {
        gboolean is_dead = !spool_drain_owner_lives(drain);
        if (!spool_drain_step(drain, recorder->writer, is_dead, moved, error))
            return FALSE;
        recorder->agent_gave_up |= spool_drain_agent_gave_up(drain);
        if (is_dead) {
            g_unlink(path);
            g_hash_table_iter_remove(&drains);
        }
    }
    return nettrace_drain_step(recorder->dotnet, recorder->writer, moved, error);
}

static gboolean advance(Recorder *recorder, guint64 *moved, GError **error)
{
    Series *series = recorder->series;
    if (!series || !series_is_cutting(series)) {
        find_new_spools(recorder);
        if (!recorder->has_failed && !drain_spools(recorder, moved, error))
            return FALSE;
    }
    return !series || recorder->has_failed || series_wait_ms(series) > 0 ||
           series_cut(series, recorder->drains, &recorder->writer, error);
}

gboolean recorder_poll(Recorder *recorder, guint *wait_ms, GError **error)
{
    guint64 moved = 0;
    Series *series = recorder->series;
    gboolean had_failed = recorder->has_failed;
    /* A series runs for days, in which a full disk may well be emptied. */
    if (series && series_wait_ms(series) == 0)
        recorder->has_failed = FALSE;
    gboolean succeeded = advance(recorder, &moved, had_failed ? NULL : error);
    recorder->has_failed |= !succeeded;
    if (series && !succeeded)
        series_put_off(series);
    recorder->wait_ms =
        moved > (256 << 10) ? BUSY_WAIT_MS : MIN(2 * recorder->wait_ms, IDLE_WAIT_MS);
    *wait_ms =
        series ? CLAMP(series_wait_ms(series), BUSY_WAIT_MS, recorder->wait_ms) : recorder->wait_ms;
    return succeeded || had_failed;
}

gboolean recorder_has_running_agent(const Recorder *recorder)
{
    GHashTableIter drains;
    g_hash_table_iter_init(&drains, recorder->drains);
    for (void *drain; g_hash_table_iter_next(&drains, NULL, &drain);) {
        if (spool_drain_owner_lives(drain))
            return TRUE;
    }
    return FALSE;
}

gboolean recorder_finish(Recorder *recorder, const ChildEnd *end, RecorderResult *result,
                         GError **error)
{
    Series *series = recorder->series;
    guint64 moved = 0;
    find_new_spools(recorder);
    /* Even after a failure: space may have come free, and what failed is still in the spools. */
    gboolean succeeded = drain_spools(recorder, &moved, error);
    gboolean is_empty = series && series_part_is_empty(series, recorder->writer);
    Field fields[] = {field_number((guint64)end->pid), field_number(end->time_ns),
                      field_number((guint64)end->signal), field_number((guint64)end->status)};
    succeeded = succeeded && trace_writer_add_record(recorder->writer, RECORD_COMMAND_END, fields,
                                                     FIELD_COUNT(fields), error);
    *result = (RecorderResult){
        recorder->processes + recorder->failed_processes,
        succeeded ? g_hash_table_size(recorder->drains) + nettrace_drain_count(recorder->dotnet)
                  : 0,
        trace_writer_size(recorder->writer), nettrace_drain_unrecorded(recorder->dotnet)};
    result->keeps_previous = result->processes == 0 && withdraw(recorder);
    if (result->processes && succeeded && !recorder->failed_processes && !recorder->agent_gave_up)
        drop_previous(recorder);
    result->old_trace = recorder->retired;
    /* This fails, as it should, if any spool is left. */
    g_rmdir(recorder->folder);
    if (!succeeded || result->still_running || recorder->failed_processes)
        return succeeded;
    if (!trace_writer_finish(recorder->writer, error))
        return FALSE;
    if (!series || result->processes == 0)
        return TRUE;
    succeeded = series_finish(series, recorder->writer, is_empty, error);
    result->parts = series_part_count(series);
    result->trace_size = series_size(series);
    result->latest_part = series_latest_part(series);
    return succeeded;
}
