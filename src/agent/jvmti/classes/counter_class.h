/* The class that rewritten methods call. It is in java.lang, so every loader and module sees it.
 * In Java it would be this, with the layout of counts/counter_pages.h:
 *
 *     public static void hit(int counter) {
 *         long thread = U.getLong(Thread.currentCarrierThread(), ID_OFFSET);
 *         if (counter < ROW_COUNTERS && thread < ROW_THREADS && thread > 0) {
 *             increment(&rows[thread][counter]);
 *             return;
 *         }
 *         long page = NO_PAGE + U.getLong(null, &table[thread % SLOTS][counter / PAGE_COUNTERS]);
 *         if (U.getLong(null, page) != thread) { Miss.miss(thread, counter); return; }
 *         increment(page + &counts[counter % PAGE_COUNTERS]);
 *     }
 *
 * `increment` stands for a getLong and a putLong.
 * All that it calls is native, so it cannot recurse, and the compilers make plain loads of it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNTER_CLASS "java/lang/JitwickCounter"
#define COUNTER_CLASS_NAME "java.lang.JitwickCounter"
#define COUNTER_METHOD "hit"
/* Outside java.base, where HotSpot would warn on stdout of a native method that we bind. */
#define COUNTER_MISS_CLASS "jitwick/Miss"
#define COUNTER_MISS "miss"
#define COUNTER_MISS_DESCRIPTOR "(JI)V"

enum {
    COUNTER_CLASS_MOST_BYTES = 2048
};

/* The JDK's internal names that the class uses, which differ between versions. */
typedef struct {
    const char *unsafe_class;
    const char *unsafe_type;
    const char *get_unsafe_descriptor;
    const char *hidden_annotation;
    const char *current_thread;
} JdkNames;

JdkNames counter_class_jdk_names(int java_version);

typedef struct {
    JdkNames jdk;
    uint64_t id_offset; /* of Thread.tid; getId() can be overridden */
    uintptr_t rows;
    uintptr_t table;
    uintptr_t no_page;
} CounterPlaces;

size_t counter_class_make(const CounterPlaces *places, uint8_t out[COUNTER_CLASS_MOST_BYTES]);
size_t counter_class_make_miss(const CounterPlaces *places, uint8_t out[COUNTER_CLASS_MOST_BYTES]);
