/* How Java code finds its thread's CallWriter: in a table, by the thread's id. A thread whose slot
 * belongs to another has its calls written by native code instead, which only costs time. */
#pragma once

#include "agent/core/events/calls.h"

enum {
    WRITER_SLOTS = 1 << 14,
    WRITER_SLOT_BITS = 4,
};

typedef struct {
    _Alignas(1 << WRITER_SLOT_BITS) int64_t owner; /* one more than the thread's id; 0 if free */
    CallWriter *writer;
} WriterSlot;
