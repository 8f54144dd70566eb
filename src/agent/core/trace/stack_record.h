/* Builds a record that ends in a call stack. Once reserved, it is safe in a signal handler. */
#pragma once

#include "agent/core/os/pages.h"
#include "agent/core/trace/record_stream.h"

enum {
    /* The time, the two numbers of each tag, and whether the stack was cut. */
    STACK_RECORD_HEAD = 4
};

typedef struct {
    Pages fields;
    size_t count;
    size_t limit;
    bool is_cut;
} StackRecord;

bool stack_record_reserve(StackRecord *record, uint32_t most_frames);
/* Frames go in innermost first. These return false once the record is full. */
bool stack_record_add_method(StackRecord *record, uint32_t method);
bool stack_record_add_address(StackRecord *record, const void *address);
void stack_record_clear(StackRecord *record);
/* As record_stream_add. */
bool stack_record_write(StackRecord *record, RecordStream *stream, RecordTag tag, uint64_t first,
                        uint64_t second);
