/* `warm` on Mono: record, plan, compile, verify, measure. */
#pragma once

#include "warm/warm.h"

gboolean warm_mono(const WarmRequest *request, const Sources *sources, WarmResult *result,
                   GError **error);
