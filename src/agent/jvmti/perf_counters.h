/* HotSpot's own counters, as jstat shows them. Reading one needs no call into the VM. */
#pragma once

#include <stdint.h>

/* NULL if there is no such number, as on ART or with -XX:-UsePerfData. */
const volatile int64_t *perf_counter_find(const char *name);
