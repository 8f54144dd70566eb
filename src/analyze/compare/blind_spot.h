/* Says what growth a comparison is too noisy to see, and what the user can do about it. */
#pragma once

#include "analyze/compare/growth.h"

/* A sentence. `subject` names what has `growth`: a row, or the total. */
char *blind_spot_describe(const GrowthRules *rules, const char *view, const char *subject,
                          const Growth *growth);
/* The same for an exact count that grew by too much, where races may be the cause. */
char *blind_spot_describe_race(const char *view, const char *subject, const Growth *growth);
