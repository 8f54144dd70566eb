/* Puts the methods in the compiler's assembly text in order of first use. The runtime finds each
 * through a table of addresses, which it sorts itself, so any order is as good to it. */
#pragma once

#include "runtime/mono/warm/notes.h"
#include "runtime/mono/warm/plan.h"

typedef struct Layout Layout;

/* Fills in what the image has compiled, and its counts. With no `notes`, every method is kept and
 * has no gate. They must outlive the layout. */
Layout *layout_read(const char *path, const Notes *notes, PlannedImage *image, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* False if the text is not laid out as expected, and must stay as it is. */
gboolean layout_order(Layout *layout);
/* Writes the text, with the symbols and the gates that the loader looks for. */
gboolean layout_write(const Layout *layout, const char *path, GError **error);
/* Counts the pages from the symbols of the linked image. */
gboolean layout_count_pages(const Layout *layout, const char *image, ImageResult *result,
                            GError **error);
