/* A small value that signal handlers read while another thread may be writing it. Nobody waits:
 * a reader that meets a writer is told so, and so is a second writer. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* An array of these holds a value of that type, after a version that is odd during a write. */
typedef _Atomic uintptr_t SharedWord;
#define SHARED_WORDS_FOR(type) (1 + sizeof(type) / sizeof(uintptr_t))

/* `size` is a whole number of words. */
static inline bool shared_words_read(const SharedWord *words, void *value, size_t size)
{
    uintptr_t version = atomic_load_explicit(words, memory_order_acquire);
    for (size_t i = 0; i < size / sizeof version; i++) {
        uintptr_t word = atomic_load_explicit(&words[1 + i], memory_order_acquire);
        memcpy((char *)value + i * sizeof word, &word, sizeof word);
    }
    return version % 2 == 0 && atomic_load_explicit(words, memory_order_relaxed) == version;
}

static inline void shared_words_try_write(SharedWord *words, const void *value, size_t size)
{
    uintptr_t version = atomic_fetch_or(words, 1);
    if (version % 2)
        return;
    for (size_t i = 0; i < size / sizeof version; i++) {
        uintptr_t word;
        memcpy(&word, (const char *)value + i * sizeof word, sizeof word);
        atomic_store_explicit(&words[1 + i], word, memory_order_release);
    }
    atomic_store_explicit(words, version + 2, memory_order_release);
}
