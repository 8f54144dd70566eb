/* The byte cursor reads back what was written, and yields only zeros past a cut. */
#include "format/bytes.h"
#include "property.h"

enum {
    MOST_ITEMS = 40,
    LONGEST_ITEM = 32,
};

typedef enum {
    ITEM_LITTLE_ENDIAN,
    ITEM_BIG_ENDIAN,
    ITEM_VARINT,
    ITEM_SIGNED_VARINT,
    ITEM_STRING,
    ITEM_KIND_COUNT,
} ItemKind;

typedef struct {
    ItemKind kind;
    size_t width;
    uint64_t number;
    size_t end; /* the offset just after it */
} Item;

static Item any_item(GRand *chance)
{
    Item item = {.kind = below(chance, ITEM_KIND_COUNT),
                 .width = 1 + below(chance, 8),
                 .number = any_number(chance)};
    if (item.kind == ITEM_LITTLE_ENDIAN || item.kind == ITEM_BIG_ENDIAN)
        item.number &= UINT64_MAX >> (64 - 8 * item.width);
    else if (g_rand_boolean(chance))
        item.number = ~item.number;
    return item;
}

static uint8_t *put_signed_varint(uint8_t *out, int64_t number)
{
    for (; number < -64 || number > 63; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = number & 0x7f;
    return out;
}

static uint8_t *put_item(uint8_t *out, Item item)
{
    switch (item.kind) {
    case ITEM_LITTLE_ENDIAN:
        return put_le(out, item.number, item.width);
    case ITEM_BIG_ENDIAN:
        return put_be(out, item.number, item.width);
    case ITEM_VARINT:
        return varint_put(out, item.number);
    case ITEM_SIGNED_VARINT:
        return put_signed_varint(out, (int64_t)item.number);
    default:
        return out + 1 + g_snprintf((char *)out, LONGEST_ITEM, "%" G_GUINT64_FORMAT, item.number);
    }
}

static uint64_t take_item(ByteCursor *in, Item item)
{
    switch (item.kind) {
    case ITEM_LITTLE_ENDIAN:
        return take_wide_le(in, item.width);
    case ITEM_BIG_ENDIAN:
        return take_wide_be(in, item.width);
    case ITEM_VARINT:
        return take_varint(in);
    case ITEM_SIGNED_VARINT:
        return take_signed_varint(in);
    default:
        return g_ascii_strtoull(take_string(in), NULL, 10);
    }
}

PROPERTY(items_read_back_up_to_any_cut)
{
    Item items[MOST_ITEMS];
    uint8_t bytes[MOST_ITEMS * LONGEST_ITEM];
    size_t count = below(chance, MOST_ITEMS);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        items[i] = any_item(chance);
        size = items[i].end = (size_t)(put_item(bytes + size, items[i]) - bytes);
    }
    for (size_t cut = 0; cut <= size; cut++) {
        /* The copy is of the exact size, so that AddressSanitizer sees a read past it. */
        g_autofree uint8_t *copy = g_memdup2(bytes, cut);
        ByteCursor in = bytes_of(copy, cut);
        for (size_t i = 0; i < count; i++) {
            bool is_whole = items[i].end <= cut;
            assert_int_equal(take_item(&in, items[i]), is_whole ? items[i].number : 0);
            assert_int_equal(in.malformed, !is_whole);
            assert_int_equal(bytes_left(in), is_whole ? cut - items[i].end : 0);
        }
    }
}

PROPERTY(a_part_is_whole_or_empty)
{
    uint8_t bytes[64];
    for (int i = 0; i < 100; i++) {
        uint64_t offset = below(chance, 4) ? below(chance, 80) : ~any_number(chance);
        uint64_t size = below(chance, 4) ? below(chance, 80) : ~any_number(chance);
        bool fits = offset <= sizeof bytes && size <= sizeof bytes - offset;
        ByteCursor part = bytes_part(bytes_of(bytes, sizeof bytes), offset, size);
        assert_int_equal(part.malformed, !fits);
        assert_int_equal(bytes_left(part), fits ? size : 0);
        assert_ptr_equal(part.next, fits ? bytes + offset : bytes + sizeof bytes);
    }
}

TEST(each_byte_order_is_what_its_name_says)
{
    ByteCursor in = bytes_of("\1\2\3\1\2\3", 6);
    assert_int_equal(peek_le(in, 1, 2), 0x0302);
    assert_int_equal(take_le(&in, 3), 0x030201);
    assert_int_equal(take_be(&in, 3), 0x010203);
}

TEST(a_varint_of_eleven_bytes_is_malformed)
{
    ByteCursor in = bytes_of("\x81\x81\x81\x81\x81\x81\x81\x81\x81\x81\1\1", 12);
    assert_int_equal(take_varint(&in), 0);
    assert_true(in.malformed);
    assert_int_equal(take_byte(&in), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_read_back_up_to_any_cut),
        cmocka_unit_test(a_part_is_whole_or_empty),
        cmocka_unit_test(each_byte_order_is_what_its_name_says),
        cmocka_unit_test(a_varint_of_eleven_bytes_is_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
