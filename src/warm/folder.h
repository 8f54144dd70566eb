/* The folder that `warm` writes. All is made in a draft inside it, so that a failure leaves what
 * was there, and no other file in it is ever touched. */
#pragma once

#include "warm/program.h"

typedef struct {
    char *path;   /* absolute, as are the rest */
    char *draft;  /* laid out like the folder; other files in it are thrown away */
    char *images; /* the draft's, with the loader in it */
    int lock;
    gboolean is_new;
} WarmFolder;

/* The result needs clearing even after a failure. */
gboolean warm_folder_open(WarmFolder *folder, const char *path, const Program *program,
                          GError **error);
gboolean warm_folder_commit(const WarmFolder *folder, GError **error);
void warm_folder_clear(WarmFolder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WarmFolder, warm_folder_clear)
