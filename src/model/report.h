/* A finished answer, ready for a writer. */
#pragma once

#include "model/profile.h"
#include "model/table.h"

typedef struct {
    const char *view;
    const Profile *profile;
    EventSet topic; /* which of the profile's remarks apply */
    /* Arranged. A summary has one for each view with data; any other report has exactly one. */
    GPtrArray *tables;
    GPtrArray *findings; /* sentences; NULL unless this is a summary */
    /* NULL unless this is a comparison with a threshold; the checks are a row for each table. */
    const char *verdict;
    const Table *checks;
} Report;

void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)
