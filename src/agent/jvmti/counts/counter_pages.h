/* Call counters, numbered from 0. Each thread has pages of its own, made as it needs them, so a
 * call is one plain increment. They are outside the Java heap, which is then as it would be alone.
 *
 * The VM never gives a thread id twice, so the first ids each have a row of the first counters, at
 * an address that Java code computes with no load and no check.
 *
 * For the rest it finds a page in a table, by its thread's id and the counter's group, and checks
 * that it is the owner. If it is not, it calls counter_pages_miss, which takes the place in the
 * table. */
#pragma once

#include "agent/core/os/pages.h"

#include <stdint.h>

enum {
    COUNTER_PAGE_BITS = 8,
    COUNTER_GROUP_BITS = 13,
    PAGE_COUNTERS = 1 << COUNTER_PAGE_BITS,
    COUNTER_GROUPS = 1 << COUNTER_GROUP_BITS,
    MOST_COUNTERS = COUNTER_GROUPS * PAGE_COUNTERS,
    COUNTER_SLOTS = 1024,
    ROW_COUNTER_BITS = 16,
    ROW_THREADS = 128,
    ROW_COUNTERS = 1 << ROW_COUNTER_BITS,
};

typedef struct CounterPage {
    _Alignas(64) int64_t owner;
    int64_t *place; /* in the table, where it was last put */
    struct CounterPage *next_free;
    uint64_t counts[PAGE_COUNTERS];
} CounterPage;

/* It has no owner. An entry of the table is a page's distance from it, and so at first leads here.
 */
extern const CounterPage no_counter_page;

bool counter_pages_start(void);
/* uint64_t[ROW_THREADS][ROW_COUNTERS], or NULL if there is no memory. */
uint64_t *counter_pages_rows(void);
/* int64_t[COUNTER_SLOTS][COUNTER_GROUPS], or NULL if there is no memory. */
int64_t *counter_pages_table(void);

/* These count one call on the calling thread. */
void counter_pages_count(uint32_t counter);
void counter_pages_miss(int64_t thread_id, uint32_t counter);
/* For a thread of the agent's own, before it runs any Java: its calls are not counted. */
void counter_pages_ignore_thread(void);
/* For the same thread, once it has an id, and before the next sum. */
void counter_pages_ignore_row(int64_t thread_id);

/* Fills `totals` with a uint64_t for each of the first `count`, over all threads there have been.
 */
bool counter_pages_sum(Pages *totals, uint32_t count);
