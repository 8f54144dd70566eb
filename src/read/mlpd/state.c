#include "read/mlpd/state.h"

#include "base/dense.h"

MlpdThread *mlpd_reader_thread(MlpdReader *reader, guint64 key)
{
    MlpdThread *thread = g_hash_table_lookup(reader->threads, &key);
    if (thread)
        return thread;
    Profile *profile = reader->input->profile;
    thread = g_new(MlpdThread, 1);
    *thread = (MlpdThread){key, profile_add_thread(profile, reader->process), dense_new(MethodId)};
    profile_thread(profile, thread->id)->tid = (gint64)(key & G_MAXINT64);
    profile_thread(profile, thread->id)->name = mlpd_names_thread(reader->names, key);
    g_hash_table_add(reader->threads, thread);
    return thread;
}
