/* The ways to take many of a flight recording's numbers at once agree with taking them singly. */
#include "property.h"
#include "read/jfr/numbers.h"

enum {
    MOST_BYTES = 600,
    MOST_ROWS = 150,
    WIDEST_ROW = 70,
    TRIES = 200,
};

/* From all numbers of one byte to all of nine. It has no spare room, for the sanitizer's sake. */
static GBytes *any_numbers(GRand *chance)
{
    gsize size = below(chance, MOST_BYTES);
    guint8 *bytes = g_malloc(size);
    guint32 goes_on_in_ten = below(chance, 11);
    for (gsize i = 0; i < size; i++)
        bytes[i] = (guint8)(below(chance, 0x80) | (below(chance, 10) < goes_on_in_ten ? 0x80 : 0));
    return g_bytes_new_take(bytes, size);
}

static ByteCursor cursor_on(GBytes *bytes)
{
    return bytes_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void assert_same_place(ByteCursor fast, ByteCursor plain)
{
    assert_ptr_equal(fast.next, plain.next);
    assert_int_equal(fast.malformed, plain.malformed);
}

PROPERTY(skipping_ends_where_taking_does)
{
    for (int i = 0; i < TRIES; i++) {
        g_autoptr(GBytes) bytes = any_numbers(chance);
        ByteCursor fast = cursor_on(bytes);
        ByteCursor plain = fast;
        guint32 count = below(chance, MOST_BYTES / 2);
        jfr_skip_numbers(&fast, count);
        while (count-- > 0)
            jfr_take_number(&plain);
        assert_same_place(fast, plain);
    }
}

PROPERTY(rows_of_any_width_give_their_first_numbers)
{
    for (int i = 0; i < TRIES; i++) {
        g_autoptr(GBytes) bytes = any_numbers(chance);
        ByteCursor fast = cursor_on(bytes);
        ByteCursor plain = fast;
        guint width = 1 + below(chance, i % 4 ? 5 : WIDEST_ROW);
        guint count = below(chance, MOST_ROWS);
        guint64 firsts[MOST_ROWS];
        jfr_take_first_numbers(&fast, width, firsts, count);
        for (guint at = 0; at < count * width; at++) {
            guint64 number = jfr_take_number(&plain);
            if (at % width == 0)
                assert_int_equal(firsts[at / width], number);
        }
        assert_same_place(fast, plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_ends_where_taking_does),
        cmocka_unit_test(rows_of_any_width_give_their_first_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
