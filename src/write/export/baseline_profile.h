/* Writes Java's call counts as baseline-prof.txt, the rules by which Android compiles an app when
 * it is installed. */
#pragma once

#include "model/method_total.h"

typedef struct {
    GString *text;
    guint rules; /* for methods */
    guint hot;
    guint unwritable; /* methods whose names the syntax cannot hold */
} BaselineProfile;

/* `totals` are MethodTotal, by MethodId. */
BaselineProfile baseline_profile_make(const Symbols *symbols, const GArray *totals,
                                      guint hot_calls);
void baseline_profile_clear(BaselineProfile *profile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BaselineProfile, baseline_profile_clear)
