/* Chooses what of one or two finished surveys goes on the page, so that it stays small. */
#pragma once

#include "analyze/page/survey.h"
#include "model/page.h"

/* It borrows from the surveys. */
typedef struct {
    Page page;
    GPtrArray *figures;
    GArray *views;
    /* Only a comparison has these. */
    GPtrArray *comparisons;
    Profile *joint;
    Report *changes;
} PageContent;

/* These fill in a content that is all zero. It needs clearing even after a failure. */
void page_content_of_run(PageContent *content, Survey *survey);
gboolean page_content_of_changes(PageContent *content, Survey *old, Survey *new, GError **error);
void page_content_clear(PageContent *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PageContent, page_content_clear)
