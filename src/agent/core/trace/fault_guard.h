/* Keeps a fault in the spool's mapping from killing the program.
 *
 * The spool's space is reserved ahead, but a copy-on-write file system can still run out of it, and
 * anyone can truncate a file. Either raises SIGBUS in the thread that writes an event. A handler in
 * front of the runtime's then swaps private memory in for that page, and stops the recording. What
 * was in the page reads as zeros if the file no longer has it.
 *
 * Btrfs's mark for writing in place is no way out: on a full disk it makes every page fault wait
 * for a flush, and the program crawls. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct GuardedMapping GuardedMapping;

/* After the runtime has installed its own handler, to which other faults go on. */
void fault_guard_install(void);
/* Under the spool's lock. `start` and `offset` are at the start of a page. The result may be NULL.
 */
GuardedMapping *fault_guard_add(void *start, size_t size, int fd, uint64_t offset);
void fault_guard_remove(GuardedMapping *mapping);
