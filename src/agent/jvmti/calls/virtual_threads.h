/* The calls of a virtual thread are written by the carrier that it runs on. When it is unmounted,
 * its frames are closed and put aside. Whichever carrier mounts it next opens them again, as no new
 * calls. So a virtual thread that waits costs only the keys of its frames, and its wait is no
 * method's time. The carrier's own frames, if the JDK is timed, are put aside in the same way. */
#pragma once

/* Nothing happens on a VM that has no virtual threads. A failure stops the recording. */
void virtual_threads_begin(void);
/* Once no callback is running. */
void virtual_threads_end(void);
