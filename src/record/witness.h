/* Tells a signal that was sent to our whole process group from one that was sent to us alone.
 *
 * The kernel does not say which it was. So a small process waits in the group, under a name that
 * nobody would signal, and is asked whether it got the signal too. */
#pragma once

#include <glib.h>
#include <signal.h>

/* Starts the process, unless it is running, and makes it forget what it has seen. `signals` must be
 * blocked. It ends with this process. */
void witness_start(const sigset_t *signals);
/* Whether it has had this signal since it was last asked. It waits a moment for one to come. */
gboolean witness_saw(int signal);
void witness_stop(void);
