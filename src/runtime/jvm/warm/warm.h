/* `warm` on the JVM: record, build an archive, verify, measure. */
#pragma once

#include "warm/warm.h"

gboolean warm_java(const WarmRequest *request, const Sources *sources, WarmResult *result,
                   GError **error);
