#include "read/jfr/numbers.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK_SIZE = 64,
    /* A word can be loaded from any byte of a block. */
    PADDED_BLOCK_SIZE = BLOCK_SIZE + sizeof(guint64),
    FEWEST_NUMBERS_FOR_A_BLOCK = 8,
    /* A frame is its method, line, offset and kind. */
    USUAL_WIDTH = 4,
};

static inline guint64 word_at(const guint8 *bytes)
{
    return peek_wide_le(bytes_of(bytes, sizeof(guint64)), 0, sizeof(guint64));
}

/* The next bytes, in place or else in `spare`, where no number ends in what follows them. */
static inline const guint8 *peek_block(ByteCursor in, guint8 spare[PADDED_BLOCK_SIZE])
{
    if (bytes_left(in) >= PADDED_BLOCK_SIZE)
        return in.next;
    memset(spare, 0x80, PADDED_BLOCK_SIZE);
    put_bytes(spare, in.next, bytes_left(in));
    return spare;
}

static inline guint64 top_bits_of_block(const guint8 *block)
{
    guint64 bits = 0;
#ifdef __SSE2__
    for (guint at = 0; at < BLOCK_SIZE; at += sizeof(__m128i))
        bits |= (guint64)_mm_movemask_epi8(_mm_loadu_si128((const void *)(block + at))) << at;
#else
    /* The product has the eight bits side by side in its highest byte. */
    for (guint at = 0; at < BLOCK_SIZE; at += sizeof(guint64))
        bits |= (word_at(block + at) & JFR_TOP_BITS) * G_GUINT64_CONSTANT(0x0002040810204081) >>
                56 << at;
#endif
    return bits;
}

/* A bit for each byte that ends a number. They stop before any number of nine bytes, whose last
 * byte has no mark. */
static inline guint64 ends_in_block(const guint8 *block)
{
    guint64 goes_on = top_bits_of_block(block);
    guint64 long_starts = goes_on & goes_on >> 1;
    long_starts &= long_starts >> 2;
    long_starts &= long_starts >> 4;
    return ~goes_on & (long_starts ^ (long_starts - 1));
}

/* The compiler's own is a call, unless the build is for a recent processor. */
static inline guint count_bits(guint64 bits)
{
    bits -= bits >> 1 & G_GUINT64_CONSTANT(0x5555555555555555);
    bits = (bits & G_GUINT64_CONSTANT(0x3333333333333333)) +
           (bits >> 2 & G_GUINT64_CONSTANT(0x3333333333333333));
    bits = (bits + (bits >> 4)) & G_GUINT64_CONSTANT(0x0f0f0f0f0f0f0f0f);
    return (guint)(bits * G_GUINT64_CONSTANT(0x0101010101010101) >> 56);
}

static inline guint64 drop_lowest_bits(guint64 bits, guint64 count)
{
    for (; count > 0; count--)
        bits &= bits - 1;
    return bits;
}

void jfr_skip_numbers(ByteCursor *in, guint64 count)
{
    ByteCursor rest = *in;
    guint8 spare[PADDED_BLOCK_SIZE];
    while (count > 0 && !rest.malformed) {
        guint64 ends =
            count >= FEWEST_NUMBERS_FOR_A_BLOCK ? ends_in_block(peek_block(rest, spare)) : 0;
        if (!ends) {
            jfr_take_varied_number(&rest);
            count--;
        } else if (count_bits(ends) <= count) {
            rest.next += BLOCK_SIZE - __builtin_clzll(ends);
            count -= count_bits(ends);
        } else {
            rest.next += __builtin_ctzll(drop_lowest_bits(ends, count - 1)) + 1;
            count = 0;
        }
    }
    *in = rest;
}

/* Takes the rows that lie wholly in the next block, up to `most`, and says how many. It keeps the
 * word that each starts with. */
static inline gsize take_block_of_rows(ByteCursor *in, guint width, guint64 *words, gsize most)
{
    guint8 spare[PADDED_BLOCK_SIZE];
    const guint8 *block = peek_block(*in, spare);
    guint64 ends = ends_in_block(block);
    gsize taken = 0;
    guint at = 0;
    while (taken < most && (ends = drop_lowest_bits(ends, width - 1))) {
        words[taken++] = word_at(block + at);
        at = (guint)__builtin_ctzll(ends) + 1;
        ends &= ends - 1;
    }
    take_bytes(in, at);
    return taken;
}

/* The same, until a row is too long for a block or has a number of nine bytes. */
static inline gsize take_short_rows(ByteCursor *in, guint width, guint64 *words, gsize most)
{
    ByteCursor rest = *in;
    gsize taken = 0;
    for (gsize more = 1; more > 0 && taken < most; taken += more)
        more = take_block_of_rows(&rest, width, words + taken, most - taken);
    *in = rest;
    return taken;
}

void jfr_take_first_numbers(ByteCursor *in, guint width, guint64 *firsts, gsize count)
{
    while (count > 0) {
        /* With a constant, the compiler unrolls the loop over a row. */
        gsize taken = width == USUAL_WIDTH ? take_short_rows(in, USUAL_WIDTH, firsts, count)
                                           : take_short_rows(in, width, firsts, count);
        /* In a loop of its own, this is vectorised. */
        for (gsize i = 0; i < taken; i++)
            firsts[i] = jfr_number_in_word(firsts[i]);
        if (taken < count) {
            firsts[taken++] = jfr_take_number(in);
            jfr_skip_numbers(in, width - 1);
        }
        firsts += taken;
        count -= taken;
    }
}
