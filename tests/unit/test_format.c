#include "format/spelling.h"
#include "format/trace/call_steps.h"
#include "format/trace/container.h"
#include "format/trace/records.h"
#include "format/trace/step_planes.h"
#include "format/varint.h"
#include "unit.h"

#include <string.h>

TEST(records_round_trip_and_tolerate_other_lengths)
{
    Field fields[] = {field_number(0), field_text("Größe"), field_number(UINT64_MAX)};
    uint8_t bytes[64];
    record_encode(bytes, RECORD_METHOD, fields, FIELD_COUNT(fields));
    RecordCursor records = {bytes, bytes + record_size(fields, FIELD_COUNT(fields)), false};
    uint64_t tag;
    RecordCursor read;
    assert_true(record_next(&records, &tag, &read));
    assert_int_equal(tag, RECORD_METHOD);
    assert_int_equal(record_number(&read), 0);
    RecordText text = record_text(&read);
    assert_int_equal(text.length, strlen("Größe"));
    assert_memory_equal(text.bytes, "Größe", text.length);
    assert_int_equal(record_number(&read), UINT64_MAX);
    assert_int_equal(record_number(&read), 0);
    assert_int_equal(record_text(&read).length, 0);
    assert_false(read.malformed || record_next(&records, &tag, &read) || records.malformed);
}

TEST(both_varint_encoders_agree_at_every_width)
{
    for (unsigned bit = 0; bit < 64; bit++) {
        uint64_t top = UINT64_C(1) << bit;
        uint64_t numbers[] = {top - 1, top, top | (0x9e3779b97f4a7c15 & (top - 1))};
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
            uint8_t plain[VARINT_MAX_SIZE];
            uint8_t fast[VARINT_MAX_SIZE];
            size_t size = (size_t)(varint_put(plain, numbers[i]) - plain);
            assert_int_equal(varint_put_fast(fast, numbers[i]) - fast, size);
            assert_memory_equal(fast, plain, size);
        }
    }
}

TEST(a_cut_record_is_malformed)
{
    Field fields[] = {field_text("name"), field_number(300)};
    uint8_t bytes[64];
    record_encode(bytes, RECORD_IMAGE, fields, FIELD_COUNT(fields));
    for (size_t size = 1; size < record_size(fields, FIELD_COUNT(fields)); size++) {
        RecordCursor records = {bytes, bytes + size, false};
        assert_false(record_next(&records, &(uint64_t){0}, &(RecordCursor){0}));
        assert_true(records.malformed);
    }
}

TEST(words_round_trip_at_every_width)
{
    for (unsigned bit = 0; bit < 64; bit++) {
        uint64_t elapsed = (UINT64_C(2) << bit) - 1;
        uint32_t method = (uint32_t)elapsed;
        uint16_t words[STEP_MAX_WORDS];
        const uint16_t *end = words_put_method(words_put_anchor(words, elapsed), method);
        uint64_t read_elapsed;
        uint32_t read_method = 0;
        const uint16_t *middle = words_get_anchor(words, end, &read_elapsed);
        assert_ptr_equal(words_get_method(middle, end, &read_method), end);
        assert_int_equal(read_elapsed, elapsed);
        assert_int_equal(read_method, method);
        assert_null(words_get_method(middle, end - 1, &read_method));
    }
}

TEST(step_planes_round_trip_at_every_length)
{
    uint8_t steps[40];
    for (size_t i = 0; i < sizeof steps; i++)
        steps[i] = step_make(i % 7 == 3 ? STEP_ANCHOR : 0, i * i % 3);
    uint8_t planes[16];
    uint8_t unpacked[64];
    for (size_t count = 0; count <= sizeof steps; count++) {
        assert_true(step_planes_pack(steps, count, planes));
        assert_int_equal(step_planes_unpack(planes, step_planes_size(count), unpacked), count);
        assert_true(memcmp(unpacked, steps, count) == 0);
    }
    for (uint64_t units = 1; units < STEP_ANCHOR; units++)
        assert_false(step_planes_pack(&(uint8_t){step_make(units, true)}, 1, planes));
}

TEST(every_flipped_bit_of_a_sealed_chunk_shows)
{
    _Alignas(ChunkHeader) uint8_t bytes[sizeof(ChunkHeader) + 16];
    ChunkHeader *chunk = (ChunkHeader *)bytes;
    chunk_pack(chunk, (ChunkLabel){.kind = CHUNK_CALLS}, (const void *[]){"abc", "de"},
               (uint32_t[]){3, 2});
    for (size_t bit = 0; bit <= 8 * sizeof bytes; bit++) {
        bool flips = bit < 8 * sizeof bytes;
        bytes[bit / 8 % sizeof bytes] ^= (uint8_t)(flips << bit % 8);
        bool is_intact = chunk_frame_is_intact(chunk) && chunk->state == CHUNK_SEALED &&
                         chunk_label_is_intact(chunk) && chunk_seal_is_intact(chunk);
        assert_int_equal(is_intact, !flips);
        bytes[bit / 8 % sizeof bytes] ^= (uint8_t)(flips << bit % 8);
    }
}

TEST(the_nearest_name_is_not_merely_the_shortest)
{
    const char *const names[] = {"c", "j", "o", "jit", "calls", "output", "counts"};
    const char *const slips[][2] = {{"cals", "calls"},
                                    {"jti", "jit"},
                                    {"ouptut", "output"},
                                    {"JIT", "jit"},
                                    {"count", "counts"}};
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
        Spelling spelling = {.typed = slips[i][0]};
        for (size_t j = 0; j < sizeof names / sizeof *names; j++)
            spelling_consider(&spelling, names[j]);
        assert_string_equal(spelling.nearest, slips[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_round_trip_and_tolerate_other_lengths),
        cmocka_unit_test(both_varint_encoders_agree_at_every_width),
        cmocka_unit_test(a_cut_record_is_malformed),
        cmocka_unit_test(words_round_trip_at_every_width),
        cmocka_unit_test(step_planes_round_trip_at_every_length),
        cmocka_unit_test(every_flipped_bit_of_a_sealed_chunk_shows),
        cmocka_unit_test(the_nearest_name_is_not_merely_the_shortest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
