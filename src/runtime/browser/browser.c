#include "runtime/browser/browser.h"

#include "base/draft.h"
#include "base/error.h"
#include "base/phrase.h"
#include "record/endings.h"
#include "runtime/browser/headless.h"
#include "runtime/browser/page_recording.h"

#include <signal.h>
#include <unistd.h>

enum {
    POLL_MS = 20,
    /* A tab in the background gets its timers once a second. */
    LAST_WORD_US = 2 * G_USEC_PER_SEC,
};

void browser_result_clear(BrowserResult *result)
{
    aot_profile_clear(&result->profile);
    g_clear_pointer(&result->resolutions, g_array_unref);
    g_clear_pointer(&result->assemblies, assembly_set_free);
    g_clear_pointer(&result->symbols, symbols_free);
}

/* The output is checked now, and not after the user has clicked through the app. */
static gboolean check_output(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return draft_check_target(path, error) &&
           (access(folder, W_OK | X_OK) == 0 || fail_errno(error, path));
}

static void block_endings_and_sigpipe(void)
{
    sigset_t blocked = endings_set();
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
}

/* A page that is closed or stuck says no more, and what it sent before is then the profile. */
static void end_at(PageRecording *recording, Server *server, gint64 time_ms)
{
    recording->interrupted_at_ms = time_ms;
    gint64 end_us = g_get_monotonic_time() + LAST_WORD_US;
    while (recording->has_runtime && !recording->has_ended && g_get_monotonic_time() < end_us)
        server_run(server, POLL_MS);
    if (recording->has_runtime && !recording->has_ended)
        recording->request->say("warning: the page does not answer; unless it was closed, the "
                                "methods that it ran last may be missing");
    page_recording_end(recording);
}

static gboolean serve_until_end(PageRecording *recording, Server *server, Headless *headless,
                                GError **error)
{
    gint64 limit_ns = recording->request->time_limit_ns;
    gint64 end_us = g_get_monotonic_time() + limit_ns / 1000;
    while (!recording->has_ended) {
        if (headless && !headless_check(headless, error))
            return FALSE;
        if (headless && g_get_monotonic_time() > end_us) {
            g_autofree char *reason = page_recording_explain_wait(recording);
            return fail(error, "no profile after %s: %s", phrase_duration(limit_ns).text, reason);
        }
        server_run(server, POLL_MS);
        gint64 now_ms = g_get_real_time() / 1000;
        if (recording->deadline_ms && now_ms >= recording->deadline_ms)
            end_at(recording, server, recording->deadline_ms);
        else if (endings_wait(0))
            end_at(recording, server, now_ms);
    }
    end_us = g_get_monotonic_time() + LAST_WORD_US;
    while (server_is_replying(server) && g_get_monotonic_time() < end_us)
        server_run(server, POLL_MS);
    if (!recording->failure)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&recording->failure));
    return FALSE;
}

static gboolean check_page(const Site *site, const BrowserRequest *request, GError **error)
{
    g_autofree char *index = site_find_file(site, "/");
    if (!*request->page)
        return index ||
               fail(error, "%s: it has no index.html; name the page with --page", request->folder);
    g_autofree char *path =
        g_uri_unescape_segment(request->page, request->page + strcspn(request->page, "?#"), NULL);
    g_autofree char *file = path ? site_find_file(site, path) : NULL;
    /* A mistyped file would pass for a route, and the front page be recorded in its place. */
    return file || (index && !(path && g_str_equal(site_media_type(path), "text/html"))) ||
           fail(error, "%s: it has no page %s", request->folder, request->page);
}

gboolean browser_record(const BrowserRequest *request, BrowserResult *result, GError **error)
{
    g_auto(Site) site = {0};
    g_auto(PageRecording) recording = {0};
    g_autofree char *browser = NULL;
    if (!site_open(&site, request->folder, error) || !check_page(&site, request, error) ||
        !check_output(request->output, error) ||
        !page_recording_init(&recording, request, &site, result, error) ||
        (request->is_headless && !(browser = headless_find_browser(request->browser, error))))
        return FALSE;
    if (site.is_precompiled)
        request->say("warning: the site was compiled ahead of time, and precompiled methods are "
                     "not seen; record one published with -p:RunAOTCompilation=false");
    g_autoptr(Server) server =
        server_start(&site, request->port, page_recording_client(&recording), error);
    if (!server)
        return FALSE;
    block_endings_and_sigpipe();
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%u%s%s", server_port(server),
                                           site.base, request->page + (*request->page == '/'));
    request->say(browser ? "opening %s" : "open %s", url);
    g_autoptr(Headless) headless = browser ? headless_start(browser, url, error) : NULL;
    return (!browser || headless) && serve_until_end(&recording, server, headless, error);
}
