/* A gzipped pprof profile, with both amounts of each stack and the set's labels. */
#pragma once

#include "model/stack_set.h"

#include <stdio.h>

/* The key of the label that a set with threads apart gives each stack. */
#define PPROF_THREAD_LABEL "thread"

void pprof_write(const StackSet *set, FILE *file);
