#include "record/spool/run_spools.h"

#include "format/nettrace/spool_state.h"
#include "record/spool/drain.h"
#include "record/spool/inbox.h"
#include "record/spool/nettrace_drain.h"

#include <glib/gstdio.h>

struct RunSpools {
    char *folder;
    guint64 run;
    gboolean will_be_cut;
    Inbox *inbox;
    GPtrArray *previous;
    GHashTable *drains; /* path -> SpoolDrain */
    NettraceDrain *dotnet;
    SpoolTally tally;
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

RunSpools *run_spools_new(const char *folder, guint64 run, gboolean will_be_cut)
{
    RunSpools *spools = g_new(RunSpools, 1);
    *spools = (RunSpools){.folder = g_strdup(folder),
                          .run = run,
                          .will_be_cut = will_be_cut,
                          .inbox = inbox_open(run),
                          .previous = list_spools(folder),
                          .drains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                          (GDestroyNotify)spool_drain_free),
                          .dotnet = nettrace_drain_new(run)};
    return spools;
}

void run_spools_free(RunSpools *spools)
{
    inbox_close(spools->inbox);
    g_hash_table_unref(spools->drains);
    nettrace_drain_free(spools->dotnet);
    g_ptr_array_unref(spools->previous);
    g_free(spools->folder);
    g_free(spools);
}

void run_spools_remove_previous(RunSpools *spools)
{
    for (guint i = 0; i < spools->previous->len; i++)
        g_unlink(spools->previous->pdata[i]);
    g_ptr_array_set_size(spools->previous, 0);
}

/* Most spools come twice: through the inbox, and in the folder. False if it is an agent's file with
 * no header yet. */
static gboolean adopt(RunSpools *spools, const char *path, const char *open_path)
{
    if (g_hash_table_contains(spools->drains, path) ||
        g_ptr_array_find_with_equal_func(spools->previous, path, g_str_equal, NULL))
        return TRUE;
    if (g_str_has_suffix(path, NETTRACE_SUFFIX)) {
        nettrace_drain_adopt(spools->dotnet, path, open_path);
        return TRUE;
    }
    SpoolDrain *drain = spool_drain_open(path, open_path, spools->run, spools->will_be_cut);
    if (drain) {
        g_hash_table_insert(spools->drains, g_strdup(path), drain);
        spools->tally.started++;
    }
    return drain != NULL;
}

/* Only the last part of the sender's path is believed, since the path is removed in the end. */
static void adopt_from_inbox(void *state, const char *claimed_path, const char *open_path)
{
    RunSpools *spools = state;
    g_autofree char *name = g_path_get_basename(claimed_path);
    g_autofree char *path = g_build_filename(spools->folder, name, NULL);
    if (g_str_has_suffix(name, TRACE_SPOOL_SUFFIX) || g_str_has_suffix(name, NETTRACE_SUFFIX))
        adopt(spools, path, open_path);
}

void run_spools_find_new(RunSpools *spools)
{
    inbox_collect(spools->inbox, adopt_from_inbox, spools);
    g_autoptr(GPtrArray) paths = list_spools(spools->folder);
    spools->tally.failed = 0;
    for (guint i = 0; i < paths->len; i++)
        spools->tally.failed += !adopt(spools, paths->pdata[i], paths->pdata[i]);
}

gboolean run_spools_drain(RunSpools *spools, TraceWriter *writer, gboolean is_last, guint64 *moved,
                          GError **error)
{
    GHashTableIter drains;
    g_hash_table_iter_init(&drains, spools->drains);
    for (void *path, *drain; g_hash_table_iter_next(&drains, &path, &drain);) {
        DrainExtent extent = !spool_drain_owner_lives(drain)                     ? DRAIN_ALL
                             : is_last && !g_file_test(path, G_FILE_TEST_EXISTS) ? DRAIN_SO_FAR
                                                                                 : DRAIN_SEALED;
        if (!spool_drain_step(drain, writer, extent, moved, error))
            return FALSE;
        spools->tally.agent_gave_up |= spool_drain_agent_gave_up(drain);
        if (extent == DRAIN_SEALED)
            continue;
        spools->tally.cut_off += extent == DRAIN_SO_FAR;
        spools->tally.without_program += (guint)spool_drain_had_no_program(drain);
        g_unlink(path);
        g_hash_table_iter_remove(&drains);
    }
    return nettrace_drain_step(spools->dotnet, writer, is_last, moved, error);
}

SpoolTally run_spools_tally(const RunSpools *spools)
{
    SpoolTally tally = spools->tally;
    NettraceTally dotnet = nettrace_drain_tally(spools->dotnet);
    tally.started += dotnet.processes;
    tally.still_running = g_hash_table_size(spools->drains) + dotnet.unfinished;
    tally.cut_off += dotnet.cut_off;
    tally.without_program += dotnet.without_program;
    tally.unrecorded_dotnet = dotnet.unrecorded;
    tally.agent_gave_up |= dotnet.agent_gave_up;
    return tally;
}

gboolean run_spools_have_running_agent(const RunSpools *spools)
{
    GHashTableIter drains;
    g_hash_table_iter_init(&drains, spools->drains);
    for (void *drain; g_hash_table_iter_next(&drains, NULL, &drain);) {
        if (spool_drain_owner_lives(drain))
            return TRUE;
    }
    return FALSE;
}

GHashTable *run_spools_drains(const RunSpools *spools)
{
    return spools->drains;
}
