/* The encoding of a CHUNK_CALLS. Lane 0 has a byte, a step, for each enter and leave. Lane 1 has
 * 16-bit words that say which method was entered. Times are noise and methods repeat, so the two
 * compress far better apart than together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Frames whose time is not the program's take the first method numbers. */
enum {
    TRACE_FRAME_COMPILER = 1,
    TRACE_FRAME_PROFILER = 2,
    TRACE_FIRST_METHOD = 3,
};

enum {
    STEP_ENTER = 1,
    STEP_UNITS_SHIFT = 1,
    /* In place of a number of units: the time is in lane 1, as nanoseconds since the last anchor.
     */
    STEP_ANCHOR = 127,
    STEP_UNIT_FRACTION_BITS = 16,

    /* In place of a method: it is in the next two words. */
    WORD_WIDE_METHOD = 0xffff,
    /* Before a method: it was entered while recording was paused, and is no new call. */
    WORD_RESUMED = 0,
    WORD_MORE = 0x8000,
    /* The most that one step takes of lane 1: an anchor and a resumed wide method. */
    STEP_MAX_WORDS = 5 + 1 + 3,

    CALLS_MAX_DEPTH = 1 << 24,
};

static inline uint8_t step_make(uint64_t units, bool enter)
{
    return (uint8_t)(units << STEP_UNITS_SHIFT | enter);
}

static inline bool method_fits_one_word(uint32_t method)
{
    return method - 1 < WORD_WIDE_METHOD - 1;
}

static inline uint16_t *words_put_anchor(uint16_t *words, uint64_t elapsed_ns)
{
    for (; elapsed_ns >= WORD_MORE; elapsed_ns >>= 15)
        *words++ = (uint16_t)(elapsed_ns | WORD_MORE);
    *words++ = (uint16_t)elapsed_ns;
    return words;
}

static inline uint16_t *words_put_method(uint16_t *words, uint32_t method)
{
    if (!method_fits_one_word(method)) {
        *words++ = WORD_WIDE_METHOD;
        *words++ = (uint16_t)method;
        method >>= 16;
    }
    *words++ = (uint16_t)method;
    return words;
}

/* The readers return the next word, or NULL if the value runs past `end`. */
static inline const uint16_t *words_get_anchor(const uint16_t *words, const uint16_t *end,
                                               uint64_t *elapsed_ns)
{
    *elapsed_ns = 0;
    for (unsigned shift = 0; shift < 64 && words < end; shift += 15) {
        *elapsed_ns |= (uint64_t)(*words & (WORD_MORE - 1)) << shift;
        if (*words++ < WORD_MORE)
            return words;
    }
    return NULL;
}

static inline const uint16_t *words_get_method(const uint16_t *words, const uint16_t *end,
                                               uint32_t *method)
{
    if (words == end)
        return NULL;
    *method = *words++;
    if (*method != WORD_WIDE_METHOD)
        return words;
    if (end - words < 2)
        return NULL;
    *method = words[0] | (uint32_t)words[1] << 16;
    return words + 2;
}
