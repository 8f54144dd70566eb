/* Counts the heap by type before and after a collection; the difference is what died. For the
 * collecting thread only, and safe while the world is stopped. */
#pragma once

#include "agent/core/os/pages.h"
#include "agent/core/trace/record_stream.h"

typedef enum {
    CENSUS_BEFORE,
    CENSUS_AFTER,
} CensusMoment;

typedef struct {
    uint64_t objects[2];
    uint64_t bytes[2];
} CensusRow;

typedef struct {
    Pages rows; /* by type */
} Census;

void census_clear(Census *census);
void census_write(const Census *census, RecordStream *stream, uint64_t collection,
                  uint64_t start_ns);

static inline void census_add(Census *census, CensusMoment moment, uint32_t type, uint64_t size)
{
    size_t needed = ((size_t)type + 1) * sizeof(CensusRow);
    if (needed > census->rows.size && !pages_reserve(&census->rows, needed))
        return;
    CensusRow *row = (CensusRow *)census->rows.bytes + type;
    row->objects[moment]++;
    row->bytes[moment] += size;
}
