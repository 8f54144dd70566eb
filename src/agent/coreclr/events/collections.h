/* What a heap snapshot has to do with the records of pauses. For the collecting thread. */
#pragma once

#include <stdint.h>

/* Counted from the start of the recording; 0 unless `gc` or `samples` is recorded. */
uint64_t collections_last_number(void);
/* So much of the current pause is the profiler's. */
void collections_add_walk_time(uint64_t ns);
