/* Traces with right checksums, and with more in them than any run makes. */
#include "format/trace/call_steps.h"
#include "read/input.h"
#include "traces.h"

#include <string.h>

typedef struct {
    gint64 depth;
    gint64 deepest;
    gboolean is_refused;
} Seen;

static void follow_depth(void *state, Batch *batch)
{
    Seen *seen = state;
    for (size_t i = 0; i < batch->count; i++) {
        seen->depth += batch->calls.methods[i] == METHOD_NONE ? -1 : 1;
        seen->deepest = MAX(seen->deepest, seen->depth);
    }
}

/* A chunk that starts `depth` deep, and then only enters or only leaves. */
static Seen read_steps(guint32 depth, guint32 count, gboolean enters)
{
    g_autofree guint8 *steps = memset(g_malloc(count), step_make(0, enters), count);
    guint32 word_bytes = enters ? 2 * count : 0;
    g_autofree guint8 *words = memset(g_malloc(word_bytes + 1), 1, word_bytes);
    write_scratch_trace((ChunkLabel){.thread = 1, .kind = CHUNK_CALLS, .position = depth},
                        (const void *[]){steps, words}, (guint32[]){count, word_bytes});
    Seen seen = {0};
    g_autoptr(Profile) profile = profile_new();
    EventSink sink = {BATCH_CALLS, follow_depth, &seen};
    assert_true(input_read(SCRATCH, profile, &sink, (Progress){0}, NULL));
    assert_int_equal(seen.depth, 0);
    for (guint i = 0; i < profile->remarks->len; i++)
        seen.is_refused |= !!strstr(g_array_index(profile->remarks, Remark, i).text, ": byte ");
    return seen;
}

TEST(a_stated_depth_costs_little_and_its_frames_can_be_left)
{
    assert_int_equal(read_steps(CALLS_MAX_DEPTH, 1, FALSE).deepest, 1024);
    assert_false(read_steps(5000, 5000, FALSE).is_refused);
    assert_true(read_steps(5000, 5001, FALSE).is_refused);
    assert_true(read_steps(CALLS_MAX_DEPTH + 1, 1, FALSE).is_refused);
}

TEST(calls_stop_at_the_deepest_stack)
{
    Seen seen = read_steps(0, CALLS_MAX_DEPTH + 4 * BATCH_CAPACITY, TRUE);
    assert_true(seen.is_refused);
    assert_in_range(seen.deepest, CALLS_MAX_DEPTH, CALLS_MAX_DEPTH + BATCH_CAPACITY);
}

TEST(a_chunk_does_not_decompress_past_the_largest_size)
{
    Seen seen = read_steps(0, CHUNK_MAX_SIZE / 2 + 1, TRUE);
    assert_true(seen.is_refused && seen.deepest == 0);
}

TEST(a_longer_name_is_cut)
{
    g_autofree char *name = g_strnfill(RECORD_MAX_TEXT + 9, 'a');
    Field field = field_text(name);
    size_t size = record_size(&field, 1);
    g_autofree guint8 *bytes = g_malloc(size);
    record_encode(bytes, RECORD_METHOD, &field, 1);
    RecordCursor read;
    assert_true(record_next(&(RecordCursor){bytes, bytes + size}, &(uint64_t){0}, &read));
    assert_int_equal(record_text(&read).length, RECORD_MAX_TEXT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stated_depth_costs_little_and_its_frames_can_be_left),
        cmocka_unit_test(calls_stop_at_the_deepest_stack),
        cmocka_unit_test(a_chunk_does_not_decompress_past_the_largest_size),
        cmocka_unit_test(a_longer_name_is_cut),
    };
    return cmocka_run_group_tests(tests, enter_new_folder, remove_folder);
}
