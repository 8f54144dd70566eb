/* A published .NET WebAssembly site: a folder that is read, and never changed. */
#pragma once

#include <glib.h>

typedef struct {
    char *root; /* with no links in it */
    char *base; /* the URL path that index.html expects to be under, from / to / */
    gboolean is_precompiled;
} Site;

/* Into a zeroed `site`, which needs clearing even after a failure. */
gboolean site_open(Site *site, const char *folder, GError **error);
void site_clear(Site *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

/* The regular file that a decoded URL path stands for. NULL if there is none inside the site. */
char *site_find_file(const Site *site, const char *url_path);
const char *site_media_type(const char *path);
/* Puts `tag` before every script of a page, and after what has to stay first. */
void site_add_to_page(GString *page, const char *tag);
