/* An agent's words to the user. */
#pragma once

/* Writes one line to stderr, in one call and past stdio, whose locks and buffers are the host's.
 * Not under a lock, nor in a signal handler. */
void agent_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
