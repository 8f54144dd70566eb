/* `warm` on the JVM: record, build an archive, verify, measure. */
#pragma once

#include "warm/warm.h"

extern const WarmMethod jvm_warm_method;
