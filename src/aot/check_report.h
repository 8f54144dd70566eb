/* The verdict of `jitwick aot check`. */
#pragma once

#include "aot/standing.h"

#include <stdio.h>

/* `limit` is for each list of methods. */
void aot_check_write_text(const AotCheck *check, guint limit, FILE *file);
void aot_check_write_json(const AotCheck *check, guint limit, FILE *file);
