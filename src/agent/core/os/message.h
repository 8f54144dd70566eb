/* An agent's words to the user. */
#pragma once

/* Writes one line to stderr with one system call. It avoids stdio, whose locks and buffers belong
 * to the program. Do not call it under a lock, or in a signal handler. */
void agent_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
