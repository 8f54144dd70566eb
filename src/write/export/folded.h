/* Folded stacks: a line for each, with its frames from the outermost and then its weight. */
#pragma once

#include "model/stack_set.h"

#include <stdio.h>

void folded_write(const StackSet *set, FILE *file);
