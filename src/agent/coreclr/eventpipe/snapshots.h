/* Heap snapshots by EventPipe. The runtime takes one only when a session starts that asks for it,
 * so each is a spool of its own. */
#pragma once

#include "format/nettrace/spool_name.h"

/* Takes one now. Returns the reason for a failure. */
const char *snapshots_take(NettraceSpool name, const char *folder);
/* A thread that takes one after each `interval_ms`, for the process whose main spool is `name`.
 * `folder` must last. */
void snapshots_start(NettraceSpool name, const char *folder, uint32_t interval_ms);
