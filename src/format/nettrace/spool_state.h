/* The state of a .nettrace that is a spool. format/nettrace/spool_name.h has its name. */
#pragma once

#include "format/nettrace/spool_name.h"

/* `fd` is open for reading only, and not shared with the writer. */
bool nettrace_spool_is_being_written(const NettraceSpool *spool, int fd);
/* The label of its first chunk. False until its header has been written, and for an extra stream
 * until all of it has. */
bool nettrace_spool_label(const NettraceSpool *spool, int fd, ChunkLabel *label);
