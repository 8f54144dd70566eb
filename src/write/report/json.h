/* The parts of a report's JSON that the page has too. */
#pragma once

#include "base/phrase.h"
#include "model/report.h"

#include <jansson.h>

/* An object with all but the rows. */
json_t *json_report_head(const Report *report);
json_t *json_processes(const Profile *profile);
/* For a column that holds neither texts nor paths. */
Phrase json_number_cell(const Column *column, gint64 number);
