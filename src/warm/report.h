/* Writes the outcome of `jitwick warm`. */
#pragma once

#include "model/profile.h"
#include "warm/result.h"

#include <stdio.h>

void warm_result_write_text(const WarmResult *result, FILE *file);
/* `profile` has the warnings, and `all_keys` has the WarmKeys of every runtime. */
void warm_result_write_json(const WarmResult *result, const Profile *profile,
                            const GPtrArray *all_keys, FILE *file);
