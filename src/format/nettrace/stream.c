#include "format/nettrace/stream.h"

#include "format/trace/records.h"

#include <string.h>
#include <time.h>

/* Places in the header. */
enum {
    SERIALIZATION_AT = 8,
    WRAPPED_LEAST_READER_AT = 39,
    WRAPPED_CLOCK_AT = 53,
    WRAPPED_SIZE = 102,
    VERSION_AT = 12,
    TRACE_BLOCK_AT = 20,
    CLOCK_AT = 24,
    CLOCK_SIZE = 36,
};

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static NettraceHeaderState take_clock(const uint8_t *bytes, NettraceHeader *header)
{
    uint16_t parts[8];
    memcpy(parts, bytes, sizeof parts);
    struct tm date = {parts[6], parts[5], parts[4], parts[3], parts[1] - 1, parts[0] - 1900};
    int64_t seconds = timegm(&date);
    if (seconds > 0 && seconds < INT64_C(1) << 32)
        header->start_unix_ns = (seconds * 1000 + parts[7]) * 1000000;
    memcpy(&header->start_ticks, bytes + 16, 8);
    memcpy(&header->ticks_per_second, bytes + 24, 8);
    header->pointer_size = word_at(bytes + 32);
    return header->ticks_per_second > 0 && (header->pointer_size == 4 || header->pointer_size == 8)
               ? NETTRACE_HEADER_INTACT
               : NETTRACE_HEADER_DAMAGED;
}

static NettraceHeaderState parse_wrapped(const uint8_t *bytes, size_t size, NettraceHeader *header)
{
    static const char lead[] = "\x14\0\0\0!FastSerialization.1\5\5\1";
    if (size < WRAPPED_SIZE)
        return NETTRACE_HEADER_CUT;
    header->version = word_at(bytes + WRAPPED_LEAST_READER_AT);
    if (memcmp(bytes + SERIALIZATION_AT, lead, sizeof lead - 1) != 0 || header->version < 4 ||
        header->version > NETTRACE_LAST_WRAPPED_VERSION)
        return NETTRACE_HEADER_DAMAGED;
    header->size = WRAPPED_SIZE;
    header->pid = word_at(bytes + WRAPPED_CLOCK_AT + CLOCK_SIZE);
    header->sample_interval_ns = word_at(bytes + WRAPPED_CLOCK_AT + CLOCK_SIZE + 8);
    return take_clock(bytes + WRAPPED_CLOCK_AT, header);
}

static void take_pair(RecordText key, RecordText value, const char *wanted, uint32_t *number)
{
    if (key.length != strlen(wanted) || memcmp(key.bytes, wanted, key.length) != 0)
        return;
    for (size_t i = 0; i < value.length && value.bytes[i] >= '0' && value.bytes[i] <= '9'; i++)
        *number = *number * 10 + (uint32_t)(value.bytes[i] - '0');
}

NettraceHeaderState nettrace_header_parse(const uint8_t *bytes, size_t size, NettraceHeader *header)
{
    *header = (NettraceHeader){0};
    if (size < CLOCK_AT)
        return NETTRACE_HEADER_CUT;
    if (memcmp(bytes, NETTRACE_MAGIC, strlen(NETTRACE_MAGIC)) != 0)
        return NETTRACE_HEADER_DAMAGED;
    if (word_at(bytes + SERIALIZATION_AT) != 0)
        return parse_wrapped(bytes, size, header);
    header->version = word_at(bytes + VERSION_AT);
    if (header->version > NETTRACE_NEWEST_VERSION)
        return NETTRACE_HEADER_TOO_NEW;
    const uint32_t pairs_at = CLOCK_AT + CLOCK_SIZE + 4;
    header->size = CLOCK_AT + (word_at(bytes + TRACE_BLOCK_AT) & 0xffffff);
    if (header->version <= NETTRACE_LAST_WRAPPED_VERSION || bytes[TRACE_BLOCK_AT + 3] != 1 ||
        header->size < pairs_at || header->size > NETTRACE_MOST_HEADER_SIZE)
        return NETTRACE_HEADER_DAMAGED;
    if (size < header->size)
        return NETTRACE_HEADER_CUT;
    /* Its texts are encoded as those of a record are. */
    RecordCursor pairs = {bytes + pairs_at, bytes + header->size, false};
    for (uint32_t left = word_at(bytes + pairs_at - 4);
         left > 0 && pairs.next < pairs.end && !pairs.malformed; left--) {
        RecordText key = record_text(&pairs);
        RecordText value = record_text(&pairs);
        take_pair(key, value, "ProcessId", &header->pid);
        take_pair(key, value, "ExpectedCPUSamplingRate", &header->sample_interval_ns);
    }
    return take_clock(bytes + CLOCK_AT, header);
}
