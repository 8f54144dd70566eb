/* The options that only the JVM's agent has. */
#pragma once

#include "agent/core/options/table.h"

extern const Option jvm_options[];
