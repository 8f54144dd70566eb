/* Writes the tables that describe a method's code, to match the code with its probes: the stack
 * map, line numbers, local variables and type annotations. */
#pragma once

#include "agent/jvmti/classes/probed_code.h"

/* After probed_code_write. It writes the rest of the Code attribute. */
void code_attributes_write(ProbedCode *code);
