#include "agent/core/trace/stack_record.h"

#include "agent/core/os/clock.h"

bool stack_record_reserve(StackRecord *record, uint32_t most_frames)
{
    if (!pages_reserve(&record->fields, (STACK_RECORD_HEAD + most_frames) * sizeof(Field)))
        return false;
    record->limit = most_frames;
    return true;
}

static bool add_frame(StackRecord *record, uint64_t frame)
{
    record->is_cut = record->count == record->limit;
    if (!record->is_cut)
        ((Field *)record->fields.bytes)[STACK_RECORD_HEAD + record->count++] = field_number(frame);
    return !record->is_cut;
}

bool stack_record_add_method(StackRecord *record, uint32_t method)
{
    return add_frame(record, (uint64_t)method << 1);
}

bool stack_record_add_address(StackRecord *record, const void *address)
{
    return add_frame(record, (uint64_t)(uintptr_t)address << 1 | FRAME_IS_ADDRESS);
}

bool stack_record_write(StackRecord *record, RecordStream *stream, RecordTag tag, uint64_t first,
                        uint64_t second)
{
    Field *fields = record->fields.bytes;
    fields[0] = field_number(clock_ns());
    fields[1] = field_number(first);
    fields[2] = field_number(second);
    fields[3] = field_number(record->is_cut);
    return record_stream_add(stream, tag, fields, STACK_RECORD_HEAD + record->count);
}

void stack_record_clear(StackRecord *record)
{
    record->count = 0;
    record->is_cut = false;
}
