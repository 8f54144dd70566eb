#include "runtime/browser/server.h"

#include "base/error.h"
#include "runtime/browser/recorder_script.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_PATH "/_jitwick/"
#define SCRIPT_PATH OWN_PATH "recorder.js"

enum {
    LARGEST_UPLOAD = 32 << 20,
    TOKEN_BYTES = 16,
};

struct Server {
    const Site *site;
    ServerClient client;
    struct MHD_Daemon *daemon;
    guint port;
    char token[2 * TOKEN_BYTES + 1];
    guint uploads; /* that are not yet answered in full */
};

typedef struct MHD_Connection Connection;

static const char *header(Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result send_response(Connection *connection, guint status, const char *type,
                                     struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_bytes(Connection *connection, guint status, const char *type,
                                  const char *bytes, size_t size)
{
    return send_response(
        connection, status, type,
        MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result refuse(Connection *connection, guint status, const char *reason)
{
    return send_bytes(connection, status, "text/plain", reason, strlen(reason));
}

static enum MHD_Result send_script(Connection *connection)
{
    /* It has to run before the page's own scripts, so it is no module, and needs a scope of its
     * own. */
    g_autofree char *script =
        g_strconcat("(() => {\n\"use strict\";\n", recorder_script, "})();\n", NULL);
    return send_bytes(connection, MHD_HTTP_OK, "text/javascript; charset=utf-8", script,
                      strlen(script));
}

static enum MHD_Result send_page(const Server *server, Connection *connection, const char *path)
{
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "The file cannot be read.\n");
    g_autoptr(GString) page = g_string_new_len(text, (gssize)size);
    g_autofree char *tag =
        g_strdup_printf("<script src=\"" SCRIPT_PATH "\" data-token=\"%s\"%s></script>",
                        server->token, server->client.is_headless ? " data-headless" : "");
    site_add_to_page(page, tag);
    return send_bytes(connection, MHD_HTTP_OK, "text/html", page->str, page->len);
}

static enum MHD_Result send_file(const Server *server, Connection *connection, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0)
        return refuse(connection, MHD_HTTP_FORBIDDEN, "The file cannot be read.\n");
    struct MHD_Response *response =
        fstat(fd, &status) == 0 ? MHD_create_response_from_fd64((guint64)status.st_size, fd) : NULL;
    if (!response)
        close(fd);
    server->client.note_file(server->client.context, path);
    return send_response(connection, MHD_HTTP_OK, site_media_type(path), response);
}

static gboolean is_route(Connection *connection, const char *url)
{
    const char *accepted = header(connection, "Accept");
    return (accepted && strstr(accepted, "text/html")) || !strchr(strrchr(url, '/'), '.');
}

static enum MHD_Result serve(const Server *server, Connection *connection, const char *url)
{
    if (g_str_equal(url, SCRIPT_PATH))
        return send_script(connection);
    /* A service worker would cache the page with this run's token, and serve it to every later run.
     */
    if (header(connection, "Service-Worker"))
        return refuse(connection, MHD_HTTP_NOT_FOUND, "jitwick serves no service workers.\n");
    g_autofree char *path = site_find_file(server->site, url);
    if (!path && !strstr(url, "/..") && is_route(connection, url))
        path = site_find_file(server->site, "/");
    if (!path)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "The site has no such file.\n");
    /* HTML that a script fetches is data, and may have a hash to match. */
    return g_str_equal(site_media_type(path), "text/html") &&
                   g_strcmp0(header(connection, "Sec-Fetch-Dest"), "empty") != 0
               ? send_page(server, connection, path)
               : send_file(server, connection, path);
}

/* Any other name may be one that a foreign site has pointed at 127.0.0.1, to read our replies. */
static gboolean is_for_us(const Server *server, Connection *connection)
{
    g_autofree char *pattern = g_strdup_printf("^(127\\.0\\.0\\.1|localhost)(:%u)%s$", server->port,
                                               server->port == 80 ? "?" : "");
    const char *host = header(connection, "Host");
    return host && g_regex_match_simple(pattern, host, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gboolean has_token(const Server *server, Connection *connection)
{
    const char *given = header(connection, "Jitwick-Token");
    if (!given || strlen(given) != strlen(server->token))
        return FALSE;
    /* The comparison takes the same time however much of the token is right. */
    int difference = 0;
    for (size_t i = 0; given[i]; i++)
        difference |= given[i] ^ server->token[i];
    return difference == 0;
}

static enum MHD_Result start_upload(Server *server, Connection *connection, void **body)
{
    const char *length = header(connection, "Content-Length");
    if (!has_token(server, connection))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Not this run's token; reload the page.\n");
    if (!length || header(connection, "Transfer-Encoding"))
        return refuse(connection, MHD_HTTP_LENGTH_REQUIRED, "An upload must say its length.\n");
    if (!g_ascii_string_to_unsigned(length, 10, 0, LARGEST_UPLOAD, NULL, NULL))
        return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "The upload is too large.\n");
    *body = g_string_new(NULL);
    server->uploads++;
    return MHD_YES;
}

static enum MHD_Result finish_upload(const Server *server, Connection *connection,
                                     const char *action, const GString *body)
{
    json_auto_t *message = json_loadb(body->str, body->len, JSON_ALLOW_NUL, NULL);
    if (!json_is_object(message))
        return refuse(connection, MHD_HTTP_BAD_REQUEST, "The upload is not a JSON object.\n");
    json_auto_t *reply = server->client.answer(server->client.context, action, message);
    g_autofree char *text = reply ? json_dumps(reply, JSON_COMPACT) : NULL;
    return text ? send_bytes(connection, MHD_HTTP_OK, "application/json", text, strlen(text))
                : refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such action.\n");
}

/* It is called with a request's headers, with each part of its body, and at its end. */
static enum MHD_Result on_request(void *server, Connection *connection, const char *url,
                                  const char *method, const char *version, const char *part,
                                  size_t *part_size, void **body)
{
    (void)version;
    if (*body && *part_size) {
        g_string_append_len(*body, part, (gssize)*part_size);
        *part_size = 0;
        return MHD_YES;
    }
    if (*body)
        return finish_upload(server, connection, url + strlen(OWN_PATH), *body);
    if (!is_for_us(server, connection))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Use 127.0.0.1 or localhost.\n");
    if (*url != '/')
        return refuse(connection, MHD_HTTP_BAD_REQUEST, "A path starts with a slash.\n");
    if (g_str_equal(method, "GET") || g_str_equal(method, "HEAD"))
        return serve(server, connection, url);
    if (g_str_equal(method, "POST") && g_str_has_prefix(url, OWN_PATH))
        return start_upload(server, connection, body);
    return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "jitwick serves only files.\n");
}

static void on_request_end(void *server, Connection *connection, void **body,
                           enum MHD_RequestTerminationCode cause)
{
    (void)connection;
    (void)cause;
    if (*body) {
        g_string_free(g_steal_pointer(body), TRUE);
        ((Server *)server)->uploads--;
    }
}

/* Returns the socket, or -1 with errno set. */
static int listen_on(int port, guint *bound_port)
{
    struct sockaddr_in address = {AF_INET, htons((guint16)port), {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 &&
        (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
         bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
         getsockname(fd, (struct sockaddr *)&address, &size) != 0)) {
        int cause = errno;
        close(fd);
        errno = cause;
        return -1;
    }
    *bound_port = ntohs(address.sin_port);
    return fd;
}

static gboolean start(Server *server, int port, GError **error)
{
    guint8 secret[TOKEN_BYTES];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return fail_errno(error, "cannot get random bytes for the server's token");
    for (size_t i = 0; i < sizeof secret; i++)
        g_snprintf(server->token + 2 * i, 3, "%02x", secret[i]);
    int fd = listen_on(port == PORT_NOT_GIVEN ? USUAL_PORT : port, &server->port);
    if (fd < 0 && port == PORT_NOT_GIVEN)
        fd = listen_on(port = 0, &server->port);
    if (fd < 0)
        return fail(error, "port %d of 127.0.0.1: %s", port, g_strerror(errno));
    server->daemon =
        MHD_start_daemon(MHD_USE_AUTO, 0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET,
                         fd, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server, MHD_OPTION_END);
    return server->daemon || fail(error, "libmicrohttpd could not start a server");
}

Server *server_start(const Site *site, int port, ServerClient client, GError **error)
{
    g_autoptr(Server) server = g_memdup2(&(Server){site, client}, sizeof(Server));
    return start(server, port, error) ? g_steal_pointer(&server) : NULL;
}

void server_free(Server *server)
{
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
    g_free(server);
}

guint server_port(const Server *server)
{
    return server->port;
}

void server_run(Server *server, guint timeout_ms)
{
    MHD_run_wait(server->daemon, (int32_t)timeout_ms);
}

gboolean server_is_replying(const Server *server)
{
    return server->uploads > 0;
}
