/* Our side of the talk with the recorder in the page, whose side is web/recorder/tool.js. What
 * several loads of the page send adds up to one recording. */
#pragma once

#include "aot/verbose_log.h"
#include "runtime/browser/browser.h"
#include "runtime/browser/server.h"

typedef struct {
    const BrowserRequest *request;
    const Site *site;
    BrowserResult *result;
    GHashTable *served_files;
    VerboseLog *log;
    char *write_at; /* from the request, or else from the app's configuration; may be NULL */
    char *write_at_pattern;
    char *last_page_error;
    gboolean has_runtime;
    /* On the wall clock, which the page shares; each is 0 until it is known. */
    gint64 last_method_ms;
    gint64 deadline_ms; /* of --duration, by the first load of the page */
    gint64 interrupted_at_ms;
    gboolean has_ended;
    GError *failure; /* that ended it */
} PageRecording;

/* It needs clearing even after a failure. */
gboolean page_recording_init(PageRecording *recording, const BrowserRequest *request,
                             const Site *site, BrowserResult *result, GError **error);
void page_recording_clear(PageRecording *recording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PageRecording, page_recording_clear)

ServerClient page_recording_client(PageRecording *recording);
/* Writes the profile of what has come so far. */
void page_recording_end(PageRecording *recording);
/* Why it has not ended. */
char *page_recording_explain_wait(const PageRecording *recording);
