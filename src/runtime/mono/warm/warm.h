/* `warm` on Mono: record, plan, compile, verify, measure. */
#pragma once

#include "warm/warm.h"

extern const WarmMethod mono_warm_method;
