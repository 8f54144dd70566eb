/* The methods that have counters. They are known by name, so a class that many loaders define, or
 * that is rewritten again, costs nothing more, and nothing here keeps it from being unloaded. */
#pragma once

#include "agent/core/options/filter.h"
#include "agent/jvmti/classes/class_file.h"
#include "format/jvm_names.h"

#include <stdatomic.h>

typedef struct {
    JvmMethod names;
    bool is_bridge;
    /* In this recording: */
    _Atomic uint8_t inexact; /* an InexactReason */
    atomic_bool has_probes;
} CountedMethod;

/* Starts a recording. `counts_jdk` is for when no rule includes anything. `filter` must last. */
void counted_start(const Filter *filter, bool counts_jdk);
bool counted_may_want_class(bool is_of_jdk);
bool counted_wants(const JvmMethod *method);

/* Finds or adds the counter. It returns NO_COUNTER, and stops the recording, when all are in use.
 */
uint32_t counted_add(const JvmMethod *method, bool is_bridge);
/* NO_COUNTER if it has none. */
uint32_t counted_find(const JvmMethod *method);
void counted_mark_inexact(uint32_t counter, InexactReason reason);
void counted_mark_probed(uint32_t counter);

uint32_t counted_total(void);
const CountedMethod *counted_at(uint32_t counter);
