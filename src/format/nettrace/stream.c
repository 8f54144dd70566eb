#include "format/nettrace/stream.h"

#include "format/bytes.h"

#include <time.h>

/* Up to version 5, the header is an object of FastSerialization that starts like this. */
static const char wrapped_lead[] = "\x14\0\0\0!FastSerialization.1\5\5\1";

enum {
    WRAPPED_HEADER_SIZE = 102,
    OLDEST_VERSION = 4,
    /* From version 6, the header is a block of this kind, with these bytes before its content. */
    TRACE_BLOCK = 1,
    TRACE_BLOCK_CONTENT_AT = 24,
};

/* Takes the fields that every version has. Returns whether they make sense. */
static bool take_clock(ByteCursor *in, NettraceHeader *header)
{
    struct tm date = {0};
    date.tm_year = (int)take_le(in, 2) - 1900;
    date.tm_mon = (int)take_le(in, 2) - 1;
    take_bytes(in, 2); /* the day of the week */
    date.tm_mday = (int)take_le(in, 2);
    date.tm_hour = (int)take_le(in, 2);
    date.tm_min = (int)take_le(in, 2);
    date.tm_sec = (int)take_le(in, 2);
    int64_t milliseconds = take_le(in, 2);
    int64_t seconds = timegm(&date);
    if (seconds > 0 && seconds < INT64_C(1) << 32)
        header->start_unix_ns = (seconds * 1000 + milliseconds) * 1000000;
    header->start_ticks = take_wide_le(in, 8);
    header->ticks_per_second = take_wide_le(in, 8);
    header->pointer_size = take_le(in, 4);
    return header->ticks_per_second > 0 && (header->pointer_size == 4 || header->pointer_size == 8);
}

static NettraceHeaderState parse_wrapped(ByteCursor in, NettraceHeader *header)
{
    ByteCursor lead = take_bytes(&in, sizeof wrapped_lead - 1);
    take_bytes(&in, 4);                /* the writer's version */
    header->version = take_le(&in, 4); /* the oldest that a reader may have */
    if (memcmp(lead.next, wrapped_lead, bytes_left(lead)) != 0 ||
        header->version < OLDEST_VERSION || header->version > NETTRACE_LAST_WRAPPED_VERSION)
        return NETTRACE_HEADER_DAMAGED;
    take_bytes(&in, 10); /* the name of the object's type, and the end of that */
    bool has_clock = take_clock(&in, header);
    header->size = WRAPPED_HEADER_SIZE;
    header->pid = take_le(&in, 4);
    take_bytes(&in, 4); /* the number of processors */
    header->sample_interval_ns = take_le(&in, 4);
    return has_clock ? NETTRACE_HEADER_INTACT : NETTRACE_HEADER_DAMAGED;
}

static uint32_t leading_number(ByteCursor text)
{
    uint32_t number = 0;
    for (uint8_t digit; (digit = take_byte(&text)) >= '0' && digit <= '9';)
        number = number * 10 + (uint32_t)(digit - '0');
    return number;
}

static NettraceHeaderState parse_trace_block(ByteCursor in, NettraceHeader *header)
{
    bool has_clock = take_clock(&in, header);
    uint32_t pairs = take_le(&in, 4);
    if (!has_clock || in.malformed)
        return NETTRACE_HEADER_DAMAGED;
    for (; pairs > 0 && bytes_left(in) > 0; pairs--) {
        ByteCursor key = take_bytes(&in, take_varint(&in));
        ByteCursor value = take_bytes(&in, take_varint(&in));
        if (bytes_equal(key, "ProcessId"))
            header->pid = leading_number(value);
        else if (bytes_equal(key, "ExpectedCPUSamplingRate"))
            header->sample_interval_ns = leading_number(value);
    }
    return NETTRACE_HEADER_INTACT;
}

NettraceHeaderState nettrace_header_parse(const uint8_t *bytes, size_t size, NettraceHeader *header)
{
    *header = (NettraceHeader){0};
    if (size < TRACE_BLOCK_CONTENT_AT)
        return NETTRACE_HEADER_CUT;
    ByteCursor in = bytes_of(bytes, size);
    if (!bytes_equal(take_bytes(&in, strlen(NETTRACE_MAGIC)), NETTRACE_MAGIC))
        return NETTRACE_HEADER_DAMAGED;
    if (peek_le(in, 0, 4) != 0)
        return size < WRAPPED_HEADER_SIZE ? NETTRACE_HEADER_CUT : parse_wrapped(in, header);
    take_bytes(&in, 4); /* that zero, which marks the newer versions */
    header->version = take_le(&in, 4);
    if (header->version > NETTRACE_NEWEST_VERSION)
        return NETTRACE_HEADER_TOO_NEW;
    take_bytes(&in, 4); /* the minor version */
    uint32_t content_size = take_le(&in, 3);
    header->size = TRACE_BLOCK_CONTENT_AT + content_size;
    if (header->version <= NETTRACE_LAST_WRAPPED_VERSION || take_byte(&in) != TRACE_BLOCK ||
        header->size > NETTRACE_MOST_HEADER_SIZE)
        return NETTRACE_HEADER_DAMAGED;
    ByteCursor content = take_bytes(&in, content_size);
    return content.malformed ? NETTRACE_HEADER_CUT : parse_trace_block(content, header);
}
