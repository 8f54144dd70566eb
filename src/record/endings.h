/* The signals that end a recording which has no child: Ctrl-C, SIGTERM and a hang-up. */
#pragma once

#include <glib.h>
#include <signal.h>

sigset_t endings_set(void);
/* Between these two, they wait for endings_wait in place of ending this process. */
void endings_block(void);
void endings_unblock(void);
/* Whether one has come, after waiting up to `wait_us` for it. */
gboolean endings_wait(gint64 wait_us);
