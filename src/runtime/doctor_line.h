/* One line of `jitwick doctor`: a label, and what there is to say of it. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

static inline void doctor_line(const char *label, const char *text, const char *remark)
{
    printf("  %-22s %s%s\n", label, text, remark);
}

static inline const char *doctor_verdict(bool loads_agent)
{
    return loads_agent ? " (loads the agent)" : " (cannot load the agent)";
}
