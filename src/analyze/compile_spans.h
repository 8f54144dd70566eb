/* A table with a row for each compile, to draw a timeline from. */
#pragma once

#include "model/events.h"

/* It sorts by time. */
Table *compile_spans_new(void);
void compile_spans_add(Table *spans, const Symbols *symbols, const Batch *batch);
