/* Serves the profile on a loopback port: a client sends "save\n" and reads to the end, or "quit\n".
 */
#pragma once

/* `on_quit` runs on the server's thread. A failure is said. */
void server_start(int port, void (*on_quit)(void));
