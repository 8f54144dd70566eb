#include "agent/core/events/census.h"

#include <string.h>

enum {
    HEAD_FIELDS = 2,
    FIELDS_PER_TYPE = 5,
    TYPES_PER_RECORD = 32,
};

void census_clear(Census *census)
{
    if (census->rows.bytes)
        memset(census->rows.bytes, 0, census->rows.size);
}

void census_write(const Census *census, RecordStream *stream, uint64_t collection,
                  uint64_t start_ns)
{
    Field fields[HEAD_FIELDS + TYPES_PER_RECORD * FIELDS_PER_TYPE] = {field_number(collection),
                                                                      field_number(start_ns)};
    size_t count = HEAD_FIELDS;
    size_t types = census->rows.size / sizeof(CensusRow);
    for (size_t type = 0; type < types; type++) {
        const CensusRow *row = (const CensusRow *)census->rows.bytes + type;
        if (row->objects[CENSUS_BEFORE] || row->objects[CENSUS_AFTER]) {
            fields[count++] = field_number(type);
            for (int moment = CENSUS_BEFORE; moment <= CENSUS_AFTER; moment++) {
                fields[count++] = field_number(row->objects[moment]);
                fields[count++] = field_number(row->bytes[moment]);
            }
        }
        if (count == FIELD_COUNT(fields) || (type + 1 == types && count > HEAD_FIELDS)) {
            record_stream_add(stream, RECORD_CENSUS, fields, count);
            count = HEAD_FIELDS;
        }
    }
}
