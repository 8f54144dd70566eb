/* Serves a site on 127.0.0.1 with the recorder added to its pages, and takes the recorder's
 * messages. All of it happens inside server_run. */
#pragma once

#include "runtime/browser/site.h"

#include <jansson.h>

typedef struct Server Server;

typedef struct {
    /* Returns the reply, or NULL if there is no such action. */
    json_t *(*answer)(void *context, const char *action, const json_t *message);
    void (*note_file)(void *context, const char *path); /* for each that is served */
    void *context;
    gboolean is_headless;
} ServerClient;

enum {
    USUAL_PORT = 8000,
    /* The usual one if it is free, else any. */
    PORT_NOT_GIVEN = -1,
};

Server *server_start(const Site *site, int port, ServerClient client, GError **error);
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

guint server_port(const Server *server);
/* Does what is ready, after waiting for something to be. */
void server_run(Server *server, guint timeout_ms);
/* Whether a reply to the recorder is still on its way. */
gboolean server_is_replying(const Server *server);
