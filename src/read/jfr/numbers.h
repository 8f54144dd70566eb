/* Most of a recording is the numbers of frames, whose lengths no branch could foresee. So the bytes
 * that end numbers are found many at a time. */
#pragma once

#include "read/jfr/chunk.h"

#define JFR_TOP_BITS G_GUINT64_CONSTANT(0x8080808080808080)

/* The number that starts `word` and ends inside it. */
static inline guint64 jfr_number_in_word(guint64 word)
{
    guint64 ends = ~word & JFR_TOP_BITS;
    word &= (ends ^ (ends - 1)) & ~JFR_TOP_BITS;
    /* The gaps are closed between bytes, then between pairs, then between fours. */
    word -= (word & G_GUINT64_CONSTANT(0x7f007f007f007f00)) >> 1;
    word -= ((word & G_GUINT64_CONSTANT(0x3fff00003fff0000)) >> 2) * 3;
    return (word & G_MAXUINT32) | word >> 32 << 28;
}

/* As jfr_take_number, and faster where lengths vary. */
static inline guint64 jfr_take_varied_number(ByteCursor *in)
{
    guint64 word = bytes_left(*in) < sizeof word ? G_MAXUINT64 : peek_wide_le(*in, 0, sizeof word);
    guint64 ends = ~word & JFR_TOP_BITS;
    if (G_UNLIKELY(!ends))
        return jfr_take_number(in);
    in->next += __builtin_ctzll(ends) / 8 + 1;
    return jfr_number_in_word(word);
}

void jfr_skip_numbers(ByteCursor *in, guint64 count);
/* Takes `count` rows of `width` numbers, and keeps the first of each. `width` is not 0. */
void jfr_take_first_numbers(ByteCursor *in, guint width, guint64 *firsts, gsize count);
