/* The methods of an AOT profile as a table, so that two can be compared. It takes no events. */
#pragma once

#include "analyze/views/view.h"

extern const View method_list_view;

/* A row for each of `methods`, which are const MethodIdentity *, that a profile can hold. */
Table *method_list_table(const GPtrArray *methods, Symbols *symbols);
