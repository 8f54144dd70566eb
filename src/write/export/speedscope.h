/* speedscope's own JSON, with a profile of weighed stacks for each thread. */
#pragma once

#include "model/stack_set.h"

#include <stdio.h>

void speedscope_write(const StackSet *set, FILE *file);
