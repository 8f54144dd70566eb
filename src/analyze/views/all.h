/* The table of views, and the selections from it that commands loop over. */
#pragma once

#include "analyze/views/view.h"

/* In the order in which help and the summary list them, up to a NULL. */
extern const View *const views[];

/* The view that made a table. */
const View *view_of_table(const Table *table);
/* The noise of that table's amounts. A tree has the noise of what it is weighed by. */
NoiseModel *view_noise_of_table(const Table *table);

/* These three are in order of rank. */
ViewList views_by_rank(void);
ViewList views_with_measures(void);
ViewList views_with_weighings(void);
/* In the order of their shapes. */
ViewList views_with_tracks(void);

/* These return NULL, with a usage error that lists the choices, if `typed` names none of `list`. */
const View *view_list_choose(const ViewList *list, const char *typed, GError **error);
const View *view_list_choose_measure(const ViewList *list, const char *typed, GError **error);
