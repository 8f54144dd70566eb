/* The folder that `warm` writes. All is made in a draft inside it, so that a failure leaves what
 * was there, and no other file in it is ever touched. */
#pragma once

#include <glib.h>

#define WARM_CLASS_ARCHIVE "jitwick.jsa"
#define WARM_AOT_CACHE "jitwick.aot"

typedef struct {
    char *path;   /* absolute, as are the rest */
    char *draft;  /* laid out like the folder; other files in it are thrown away */
    char *images; /* the draft's */
    int lock;
    gboolean is_new;
    gboolean is_private; /* what is committed is for its owner alone */
    GPid sweeper;        /* removes the draft if this process is killed; or 0 */
    int lifeline;        /* whose closing wakes the sweeper */
} WarmFolder;

/* Unless it `forces`, it fails where a commit would replace what is not ours. The result needs
 * clearing even after a failure. */
gboolean warm_folder_open(WarmFolder *folder, const char *path, gboolean forces, GError **error);
/* Appends each word, quoted for the shell, after a space. */
void script_add_words(GString *script, char *const *words);
/* `body` is shell text, in which $here is the launcher's own path. */
gboolean warm_folder_write_launcher(const WarmFolder *folder, const char *body, GError **error);
gboolean warm_folder_commit(const WarmFolder *folder, GError **error);
void warm_folder_clear(WarmFolder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WarmFolder, warm_folder_clear)
