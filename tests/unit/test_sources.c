/* test_sources NETTRACE: a process with an agent's chunks and a stream of .NET is read as one. */
#include "format/nettrace/stream.h"
#include "read/input.h"
#include "traces.h"

#include <zlib.h>

static const char *stream_path;

typedef struct {
    guint compiles;
    guint throws;
    ThreadId compiler; /* of the first compile */
    ThreadId thrower;  /* of the first throw */
} Seen;

static void note(void *state, Batch *batch)
{
    Seen *seen = state;
    if (batch->kind == BATCH_COMPILE && seen->compiles++ == 0)
        seen->compiler = batch->thread;
    if (batch->kind == BATCH_THROW && seen->throws++ == 0)
        seen->thrower = batch->thread;
}

static Profile *read_noting(const char *path, Seen *seen)
{
    Profile *profile = profile_new();
    EventSink sink = {BATCH_COMPILE | BATCH_THROW, note, seen};
    assert_true(input_read(path, profile, &sink, (Progress){0}, NULL));
    return profile;
}

static void add_record(TraceWriter *writer, ChunkLabel label, RecordTag tag, const Field *fields,
                       size_t count)
{
    label.process = 1;
    assert_true(trace_writer_add_labelled_record(writer, label, tag, fields, count, NULL));
}

/* The agent has one thread, which throws once. The stream is asked only for its compiles. */
static void write_both_sources(gint64 tid)
{
    TraceWriter *writer = trace_writer_new(SCRATCH, 1, NULL);
    Field process[] = {
        field_number(77),   field_number(0),  field_number(EVENT_EXCEPTIONS), field_number(0),
        field_text(".NET"), field_text("10"), field_text("dotnet app.dll")};
    Field thread[] = {field_number(1), field_number((guint64)tid)};
    add_record(writer, (ChunkLabel){.kind = CHUNK_NAMES}, RECORD_PROCESS, process,
               FIELD_COUNT(process));
    add_record(writer, (ChunkLabel){.kind = CHUNK_NAMES, .sequence = 1}, RECORD_THREAD, thread,
               FIELD_COUNT(thread));
    add_record(writer, (ChunkLabel){.kind = CHUNK_RECORDS, .thread = 1}, RECORD_THROW, NULL, 0);
    gzFile stream = gzopen(stream_path, "rb");
    static guint8 piece[NETTRACE_PIECE_SIZE];
    ChunkLabel label = {.process = 1, .kind = CHUNK_NETTRACE, .position = EVENT_JIT};
    for (int size; (size = gzread(stream, piece, sizeof piece)) > 0; label.sequence++)
        assert_true(trace_writer_add(writer, label, (const void *[]){piece, NULL},
                                     (guint32[]){(guint32)size, 0}, NULL));
    gzclose(stream);
    assert_true(trace_writer_finish(writer, NULL));
    trace_writer_free(writer);
}

TEST(both_sources_share_the_process_and_its_threads)
{
    Seen alone = {0};
    g_autoptr(Profile) stream = read_noting(stream_path, &alone);
    assert_true(alone.compiles > 0);
    write_both_sources(profile_thread(stream, alone.compiler)->tid);

    Seen together = {0};
    g_autoptr(Profile) profile = read_noting(SCRATCH, &together);
    assert_int_equal(profile->processes->len, 1);
    const Process *process = profile->processes->pdata[0];
    assert_int_equal(process->pid, 77);
    assert_int_equal(process->events, EVENT_JIT | EVENT_EXCEPTIONS);
    assert_string_equal(process->command, "dotnet app.dll");
    assert_int_equal(together.compiles, alone.compiles);
    assert_int_equal(together.throws, 1);
    assert_int_equal(together.compiler, together.thrower);
}

int main(int count, char **arguments)
{
    stream_path = count > 1 ? arguments[1] : "";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sources_share_the_process_and_its_threads),
    };
    return cmocka_run_group_tests(tests, enter_new_folder, remove_folder);
}
