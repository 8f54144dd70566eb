/* The outcome of `jitwick warm`. */
#pragma once

#include "model/report.h"
#include "warm/result.h"

#include <stdio.h>

void warm_result_write_text(const WarmResult *result, FILE *file);
/* `profile` has the warnings. */
void warm_result_write_json(const WarmResult *result, const Profile *profile, FILE *file);
/* Every method that is still JITted, under its reason. */
void warm_result_write_jitted(const WarmResult *result, FILE *file);
